import { fill, h } from "../shared/dom.js";

/**
 * `fill`, for what is drawn at every change. If nothing differs, the old elements stay and take the new
 * handlers, so that a click under way, selected text and a screen reader's place all survive.
 * @param {HTMLElement} element @param {...import("../shared/dom.js").Child} children
 */
export function redraw(element, ...children) {
  const fresh = h("div", {}, children);
  if (fresh.innerHTML !== element.innerHTML) return fill(element, [...fresh.childNodes]);
  const buttons = fresh.querySelectorAll("button");
  element.querySelectorAll("button").forEach((old, index) => (old.onclick = buttons[index].onclick));
}
