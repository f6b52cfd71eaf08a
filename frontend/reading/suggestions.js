// Each thing that the model points to, for her to accept or to correct.
import { button, byId, h, note, redraw } from "../shared/dom.js";
import { flagInWords, flagsOf } from "../viewer/signs.js";
import { record } from "./answering.js";
import { findingsOf } from "./answers.js";
import { isLocked, selectedClip } from "./room.js";
import { sentence } from "./words.js";

/** @typedef {import("./large-view.js").LargeView} LargeView */

/** @param {string} label @param {string} about @param {() => unknown} act @param {boolean} [isPressed] */
function choice(label, about, act, isPressed) {
  const element = button(label, act, isPressed === undefined ? "plain" : "");
  element.dataset.key = `${label} ${about}`;
  if (isPressed !== undefined) element.setAttribute("aria-pressed", String(isPressed));
  return element;
}

/** @param {"warn" | "info"} tone @param {string} text @param {import("../shared/dom.js").Child} buttons */
const row = (tone, text, buttons) =>
  note(
    tone,
    h(
      "div",
      { class: "actions suggestion", role: "group", "aria-label": `The model: ${text}` },
      h("span", {}, text),
      buttons,
    ),
  );

/** @param {Clip} clip @param {LargeView} largeView */
function signRows(clip, largeView) {
  const hers = findingsOf(clip);
  return flagsOf(clip).map((flag) => {
    const depth = flag.name === "effusion" && flag.isSure && clip.prediction?.effusion_depth_mm;
    /** @param {string} label @param {boolean} isSeen */
    const say = (label, isSeen) =>
      choice(label, flag.name, () => record({ [flag.name]: isSeen }), hers[flag.name] === isSeen);
    return row("warn", `${sentence(flagInWords(flag))}${depth ? `, about ${Math.round(depth)} mm` : ""}`, [
      choice("Show", flag.name, () => largeView.showFrame(flag.keyFrame)),
      !isLocked(clip) && [say("Yes", true), say("No", false)],
    ]);
  });
}

/** @param {Clip} clip @param {LargeView} largeView */
function countRow(clip, largeView) {
  const [count, frame] = [clip.prediction?.b_line_count, clip.prediction?.detail.b_lines?.count_frame];
  if (typeof count !== "number" || isLocked(clip)) return;
  const accept = () => record({ b_line_count: count });
  return row("info", `It counts ${count} B-line${count === 1 ? "" : "s"}`, [
    count > 0 && typeof frame === "number" && choice("Show", "count", () => largeView.showFrame(frame)),
    choice("Accept", "count", accept, findingsOf(clip).b_line_count === count),
    h("small", {}, "Its counts have no expert validation."),
  ]);
}

/** @param {LargeView} largeView */
export function drawSuggestions(largeView) {
  const clip = selectedClip();
  redraw(byId("suggestions"), clip && [signRows(clip, largeView), countRow(clip, largeView)]);
}
