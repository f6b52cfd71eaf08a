// Every key, in one table that also writes the help sheet.
import { ask, h, reporting } from "../shared/dom.js";
import { agree, askRetake, cycle, focusField, give } from "./answer-form.js";
import { focusSelected } from "./grid.js";
import { cancelMarking, isMarking, mark, undo } from "./ranges.js";
import { focusReport, sendUrgent, sign } from "./report.js";
import { clipsInOrder, room, selectedClip, update } from "./room.js";
import { adjust, resetLook, showKeyFrame, switchModel, toggleHeatmap, viewer } from "./viewer.js";

export const leaving = { next: () => {} };

/** @param {number} by */
function move(by) {
  const clips = clipsInOrder().filter((clip) => clip.run || !room.large);
  const at = clips.findIndex((clip) => clip.id === room.selected);
  if (clips.length) update({ selected: clips[(at + by + clips.length) % clips.length].id });
}

/** @param {number} index 0 for less, 1 for more */
const way = (index) => (index ? 1 : -1);

/** Each is its keys, what it does, and the act, given which of the keys it was. `true` lets it repeat. @type {[string[], string, (index: number) => unknown, true?][]} */
const KEYS = [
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
  [[" "], "Play or pause", () => viewer.player?.toggle()],
  [[",", "."], "One frame back or on", (index) => viewer.player?.step(way(index)), true],
  [["w"], "Go to the worst frame", showKeyFrame],
  [["h"], "Heatmap on or off", toggleHeatmap],
  [["v"], "B-line model or view model", switchModel],
  [["o", "O"], "Heatmap opacity", (index) => adjust("opacity", way(index)), true],
  [["<", ">"], "Speed", (index) => adjust("speed", way(index))],
  [["-", "+"], "Zoom", (index) => adjust("zoom", way(index)), true],
  [["Shift+ArrowRight", "Shift+ArrowLeft"], "Pan sideways", (index) => adjust("panX", way(index)), true],
  [["Shift+ArrowDown", "Shift+ArrowUp"], "Pan down or up", (index) => adjust("panY", way(index)), true],
  [["b", "B"], "Brightness", (index) => adjust("brightness", way(index)), true],
  [["x", "X"], "Contrast", (index) => adjust("contrast", way(index)), true],
  [["="], "Reset the picture", resetLook],
  [
    ["f"],
    "Mark this frame; the next grade labels it",
    () => viewer.player && mark("both", viewer.player.target),
  ],
  [
    ["[", "]"],
    "Mark the start or end of a range",
    (index) => viewer.player && mark(index ? "last" : "first", viewer.player.target),
  ],
  [["Backspace"], "Undo a frame label", undo],
  [["l"], "Show the last exam beside this one", () => update({ compare: !room.compare })],
  [["t"], "Ask for a retake", askRetake],
  [["!"], "Send an urgent finding", sendUrgent],
  [["r"], "Write the report, or an addendum", focusReport],
  [["Ctrl+Enter"], "Sign", sign],
  [["N"], "Next exam", () => leaving.next()],
  [["?"], "This sheet", showHelp],
];

export function showHelp() {
  /** @param {string} key */
  const shown = (key) =>
    key
      .replace(" ", "Space")
      .replace("ArrowLeft", "←")
      .replace("ArrowRight", "→")
      .replace("ArrowUp", "↑")
      .replace("ArrowDown", "↓");
  const rows = KEYS.map(([keys, what]) =>
    h(
      "p",
      {},
      h(
        "span",
        {},
        keys.map((key) => [h("kbd", {}, shown(key)), " "]),
      ),
      what,
    ),
  );
  return ask("Keys", h("div", { class: "keys" }, rows), "Close");
}

/** Whether the focused control needs this key itself. @param {HTMLElement} target @param {string} key */
function isOwnKey(target, key) {
  if (key === "Escape" || key === "Ctrl+Enter") return false;
  if (target.matches("textarea, select, input[type=number], input[type=text]")) return true;
  if (target.matches("input")) return key === " " || key.includes("Arrow");
  return target.matches("button:not(.tile), a") && (key === " " || key === "Enter");
}

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const isControl = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const key = `${isControl ? "Ctrl+" : event.shiftKey && event.key.startsWith("Arrow") ? "Shift+" : ""}${event.key}`;
  const found = KEYS.find(([keys]) => keys.includes(key));
  if (
    !found ||
    !room.reading ||
    target.closest("dialog") ||
    isOwnKey(target, key) ||
    (event.altKey && event.key.length > 1)
  )
    return;
  event.preventDefault();
  const [keys, , act, repeats] = found;
  if (event.repeat && !repeats) return; // A key held down must not answer clip after clip.
  const wasInForm = target.closest("form");
  if (key === "Escape" && wasInForm) target.blur();
  else reporting(act)(keys.indexOf(key));
  if (!room.large && !document.activeElement?.closest("form, dialog")) focusSelected();
});
