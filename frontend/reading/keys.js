// The reading room's keys.
import { askRetake, sendUrgent } from "../reports/notices.js";
import { focusReport, sign } from "../reports/report.js";
import { way } from "../shared/keyboard.js";
import { viewerKeys } from "../viewer/keys.js";
import { focusField } from "./answer-form.js";
import { agree, cycle, give } from "./answering.js";
import { toggleSetAside } from "./grid.js";
import { nextExam } from "./navigation.js";
import { dismissNews } from "./news.js";
import { cancelMarking, isMarking, mark, undo } from "./ranges.js";
import { clipsInOrder, room, selectedClip, update } from "./room.js";

/** @param {number} by */
function move(by) {
  const clips = clipsInOrder().filter((clip) => clip.run || !room.large);
  const at = clips.findIndex((clip) => clip.id === room.selected);
  if (clips.length) update({ selected: clips[(at + by + clips.length) % clips.length].id });
}

/** @param {import("./large-view.js").LargeView} largeView @returns {import("../shared/keyboard.js").Binding[]} */
export const roomKeys = (largeView) => [
  [["k", "j"], "Previous or next clip", (index) => move(way(index))],
  [["ArrowLeft", "ArrowRight"], "The same", (index) => move(way(index))],
  [
    ["Enter"],
    "Open the clip large, or close it",
    () => update({ large: !room.large && Boolean(selectedClip()?.run) }),
  ],
  [
    ["Escape"],
    "Leave a field, a range or the large view",
    () => (isMarking() ? cancelMarking() : update({ large: false })),
  ],
  [["a"], "Agree with the model on this clip, once it has played", agree],
  [["0", "1", "2", "3"], "Parenchymal view, with this grade", (grade) => give(String(grade))],
  [["p"], "Pleural view", () => give("pleural")],
  [["u"], "Unreadable", () => give("unreadable")],
  [
    ["s", "e", "n"],
    "Sliding, effusion, consolidation: present, absent, not assessed",
    (index) => cycle(/** @type {const} */ (["sliding", "effusion", "consolidation"])[index]),
  ],
  [["g"], "Heatmap plausible, or not", () => cycle("heatmap_plausible")],
  [["z"], "Wrong zone", () => cycle("wrong_zone")],
  [
    ["c", "m"],
    "Type a B-line count, or a comment",
    (index) => focusField(index ? "comment" : "b_line_count"),
  ],
  [["f"], "Mark this frame; the next grade labels it", () => mark("both", largeView.viewer.scene)],
  [
    ["[", "]"],
    "Mark the start or end of a range",
    (index) => mark(index ? "last" : "first", largeView.viewer.scene),
  ],
  [["Backspace"], "Undo a frame label on this clip", undo],
  [["l"], "Show the last exam beside this one", () => update({ compare: !room.compare })],
  [["i"], "Look under a held clip’s boxes", () => largeView.toggleUncovered()],
  [["y"], "Show replaced and withdrawn clips", toggleSetAside],
  [["d"], "Dismiss the news", dismissNews],
  [["t"], "Ask for a retake", askRetake],
  [["!"], "Send an urgent finding", sendUrgent],
  [["r"], "Write the report, or begin an addendum", focusReport],
  [["Ctrl+Enter"], "Sign", sign],
  [["N"], "Next exam", nextExam],
  ...viewerKeys(largeView.viewer, largeView.heatmap),
];
