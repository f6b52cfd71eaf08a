// Binds a page's table of keys, which also writes its help sheet.
import { ask, h, reporting } from "./dom.js";
import { guardAgainstSlips } from "./slips.js";

/**
 * Keys, what they do, and the act, given which of the keys it was. `true` lets it repeat.
 * @typedef {[string[], string, (index: number) => unknown, true?]} Binding
 */

/** @param {number} index 0 for less, 1 for more */
export const way = (index) => (index ? 1 : -1);

/** @param {Binding[]} bindings */
function showHelp(bindings) {
  /** @param {string} key */
  const shown = (key) =>
    key
      .replace(" ", "Space")
      .replace("ArrowLeft", "←")
      .replace("ArrowRight", "→")
      .replace("ArrowUp", "↑")
      .replace("ArrowDown", "↓");
  const rows = bindings.map(([keys, what]) =>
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

/** @param {Binding[]} ownKeys @param {{isReady?: () => boolean, afterKey?: () => void}} [page]
 * @returns {() => unknown} shows the help sheet */
export function bindKeys(ownKeys, { isReady = () => true, afterKey = () => {} } = {}) {
  const help = () => showHelp(bindings);
  /** @type {Binding[]} */ const bindings = [...ownKeys, [["?"], "This sheet", help]];
  guardAgainstSlips();
  document.addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const isControl = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
    const key = `${isControl ? "Ctrl+" : event.shiftKey && event.key.startsWith("Arrow") ? "Shift+" : ""}${event.key}`;
    if (!isReady() || target.closest("dialog") || isOwnKey(target, key)) return;
    if (event.altKey && event.key.length > 1) return;
    if (wouldChangeAnswer(target, key)) event.preventDefault();
    const found = bindings.find(([keys]) => keys.includes(key));
    if (!found) return;
    event.preventDefault();
    const [keys, , act, repeats] = found;
    if (event.repeat && !repeats) return; // A key held down must not answer clip after clip.
    const wasInForm = target.closest("form");
    if (key === "Escape" && wasInForm) target.blur();
    else reporting(act)(keys.indexOf(key));
    afterKey();
  });
  return help;
}
