// The reading room's keys.
import { askRetake, sendUrgent } from "../reports/notices.js";
import { focusReport, showPhrases, sign } from "../reports/report.js";
import { way } from "../shared/keyboard.js";
import { viewerKeys } from "../viewer/keys.js";
import { focusField } from "./answer-form.js";
import { agree, cycle, give } from "./answering.js";
import { toggleEarlier } from "./earlier.js";
import { toggleSetAside } from "./grid.js";
import { nextExam } from "./navigation.js";
import { dismissNews } from "./news.js";
import { cancelMarking, isMarking, mark, undo } from "./ranges.js";
import { moveSelection, room, update } from "./room.js";

/** @param {import("./large-view.js").LargeView} largeView */
function leave({ tools }) {
  if (tools.inHand || tools.mMode.line) tools.putDown();
  else if (isMarking()) cancelMarking();
  else update({ large: false });
}

/** @param {import("./large-view.js").LargeView} largeView @returns {import("../shared/keyboard.js").Binding[]} */
export const roomKeys = (largeView) => [
  [["k", "j"], "Previous or next clip", (index) => moveSelection(way(index))],
  [["ArrowLeft", "ArrowRight"], "The same", (index) => moveSelection(way(index))],
  [["Enter"], "Open the clip large, or close it", () => update({ large: !room.large })],
  [["Escape"], "Leave a field, a tool, a range or the large view", () => leave(largeView)],
  [["a"], "Agree with the model on this clip, once it has played", agree],
  [["0", "1", "2", "3"], "Parenchymal view, with this grade", (grade) => give(String(grade))],
  [["p"], "Pleural view", () => give("pleural")],
  [["u"], "Unreadable", () => give("unreadable")],
  [
    ["s", "e", "n"],
    "Sliding, effusion, consolidation: present, absent, not assessed",
    (index) => cycle(/** @type {const} */ (["sliding", "effusion", "consolidation"])[index]),
  ],
  [["S"], "Lung point", () => cycle("lung_point")],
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
  [
    ["C", "R", "M"],
    "Caliper, arrow, M-mode",
    (index) => largeView.tools.take(/** @type {const} */ (["caliper", "arrow", "m_mode"])[index]),
  ],
  [["K"], "Make this frame the key image", () => largeView.tools.chooseKeyImage()],
  [["Backspace"], "Undo a frame label on this clip", undo],
  [["l"], "Show an earlier exam beside this one", toggleEarlier],
  [["i"], "Look under a held clip’s boxes", () => largeView.toggleUncovered()],
  [["y"], "Show replaced and withdrawn clips", toggleSetAside],
  [["d"], "Dismiss the news", dismissNews],
  [["t"], "Ask for a retake", askRetake],
  [["!"], "Send an urgent finding", sendUrgent],
  [["r"], "Write the report, or begin an addendum", focusReport],
  [["Ctrl+/"], "Your phrases", showPhrases],
  [["Ctrl+Enter"], "Sign", sign],
  [["N"], "Next exam", nextExam],
  ...viewerKeys(largeView.viewer, largeView.heatmap),
];
