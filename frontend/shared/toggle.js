import { button } from "./dom.js";

/** @param {string} label @param {boolean} isPressed @param {(event: Event) => unknown} onclick */
export function toggleButton(label, isPressed, onclick) {
  const element = button(label, onclick);
  element.setAttribute("aria-pressed", String(isPressed));
  return element;
}
