// Binds a table of keys, which also writes the help sheet. The viewer's own keys are on every page.
import { ask, h, reporting } from "../shared/dom.js";
import { room } from "./room.js";
import { guardAgainstSlips } from "./slips.js";
import {
  adjust,
  playOrPause,
  resetLook,
  showKeyFrame,
  switchModel,
  toggleHeatmap,
  viewer,
} from "./viewer.js";

/**
 * Keys, what they do, and the act, given which of the keys it was. `true` lets it repeat.
 * @typedef {[string[], string, (index: number) => unknown, true?]} Binding
 */

/** @param {number} index 0 for less, 1 for more */
export const way = (index) => (index ? 1 : -1);

/** @type {Binding[]} */
const KEYS = [
  [[" "], "Play or pause", playOrPause],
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
  [["?"], "This sheet", showHelp],
];
let afterKey = () => {};

/** @param {Binding[]} bindings @param {() => void} [after] */
export function bindKeys(bindings, after = afterKey) {
  KEYS.unshift(...bindings);
  afterKey = after;
}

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
  if (target.matches("textarea, input[type=text]")) return true;
  if (target.matches("select")) return [" ", "Enter", "ArrowUp", "ArrowDown"].includes(key);
  if (target.matches("input"))
    return key === " " || (target.matches("[type=range]") && key.includes("Arrow"));
  return target.matches("button:not(.tile), a") && (key === " " || key === "Enter");
}

/** Whether the browser would change a focused answer at this key. @param {HTMLElement} target @param {string} key */
function wouldChangeAnswer(target, key) {
  if (target.matches("select")) return key.length === 1 || /Arrow|Page|Home|End/.test(key);
  return target.matches("[type=radio]") && key.includes("Arrow");
}

guardAgainstSlips();
document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const isControl = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const key = `${isControl ? "Ctrl+" : event.shiftKey && event.key.startsWith("Arrow") ? "Shift+" : ""}${event.key}`;
  if (!room.reading || target.closest("dialog") || isOwnKey(target, key)) return;
  if (event.altKey && event.key.length > 1) return;
  if (wouldChangeAnswer(target, key)) event.preventDefault();
  const found = KEYS.find(([keys]) => keys.includes(key));
  if (!found) return;
  event.preventDefault();
  const [keys, , act, repeats] = found;
  if (event.repeat && !repeats) return; // A key held down must not answer clip after clip.
  const wasInForm = target.closest("form");
  if (key === "Escape" && wasInForm) target.blur();
  else reporting(act)(keys.indexOf(key));
  afterKey();
});
