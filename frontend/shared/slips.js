// Slips of the hand that would otherwise act twice, or on whatever has just come under the pointer.
import { toast } from "./dom.js";

const DOUBLE_CLICK_MS = 400;
const DOUBLE_CLICK_PX = 16;
const CLICKED = "button:not(.tile), [type=radio], [type=checkbox]";
const REPEATABLE = "[data-repeatable]";

export function guardAgainstSlips() {
  /** The press that is under way, unless a key came since. @type {PointerEvent | undefined} */ let press;
  let isSecondPress = false;

  /** @param {PointerEvent} event */
  function onPress(event) {
    isSecondPress =
      press !== undefined &&
      event.timeStamp - press.timeStamp < DOUBLE_CLICK_MS &&
      Math.hypot(event.x - press.x, event.y - press.y) < DOUBLE_CLICK_PX;
    press = event;
  }

  /** @param {MouseEvent} event */
  function ignoreSecondClick(event) {
    const isRepeatable = /** @type {Element} */ (event.target).closest(REPEATABLE);
    if (!press || isRepeatable || !(isSecondPress || event.detail > 1)) return;
    event.preventDefault();
    event.stopPropagation();
    giveKeysBack(CLICKED);
  }

  /** Otherwise the next Space or arrow would work that control again. @param {string} controls */
  function giveKeysBack(controls) {
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    if (press && focused.matches(controls) && !focused.closest("dialog")) focused.blur();
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    press = undefined;
    const isTyping = /** @type {Element} */ (event.target).matches("textarea");
    if (event.repeat && event.key === "Enter" && !isTyping) event.preventDefault();
  }

  addEventListener("pointerdown", onPress, true);
  addEventListener("click", ignoreSecondClick, true);
  addEventListener("keydown", onKey, true);
  addEventListener("click", () => giveKeysBack(CLICKED));
  addEventListener("change", () => giveKeysBack("select"));
  addEventListener("input", ({ target }) => {
    const { maxLength, value } = /** @type {HTMLInputElement} */ (target);
    if (value.length === maxLength) toast(`This field is full. It takes ${maxLength} characters at most.`);
  });
}
