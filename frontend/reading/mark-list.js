// Her marks and her key image on one clip, each of which goes into the report.
import { button, h, reporting } from "../shared/dom.js";
import { record } from "./answering.js";
import { findingsOf } from "./answers.js";
import { isLocked, room } from "./room.js";
import { millimetres } from "./scale.js";

const KINDS = { caliper: "Caliper", arrow: "Arrow", m_mode: "M-mode" };

/** @param {string} label @param {string} key @param {() => unknown} act */
function link(label, key, act) {
  const element = button(label, act, "plain");
  element.dataset.key = `${label} ${key}`;
  return element;
}

/** @param {Clip} clip @param {Mark} mark @param {number} index */
function whatItMeasures(clip, mark, index) {
  const options = Object.entries(room.tables.measured).map(([value, label]) =>
    h("option", { value, defaultSelected: value === mark.of }, label),
  );
  // `redraw` may keep this element, so it asks for the marks afresh.
  const onchange = reporting(({ target: { value } }) =>
    record({
      marks: findingsOf(clip).marks.map((each, at) => (at === index ? { ...each, of: value } : each)),
    }),
  );
  const properties = { "aria-label": "What it measures", "data-key": `of ${clip.id} ${index}` };
  return h("select", { ...properties, disabled: isLocked(clip), onchange }, options);
}

/** @param {Scene} scene @param {(mark: Mark) => unknown} showMark */
export function markList({ clip, frames }, showMark) {
  const { marks, key_frame } = findingsOf(clip);
  const rows = marks.map((mark, index) => [
    mark.kind === "caliper" && whatItMeasures(clip, mark, index),
    h("strong", {}, mark.mm === undefined ? KINDS[mark.kind] : millimetres(mark.mm)),
    mark.depth_mm && h("small", {}, `depth typed as ${mark.depth_mm / 10} cm`),
    link(`frame ${mark.frame + 1}`, String(index), () => showMark(mark)),
    !isLocked(clip) &&
      link("Remove", String(index), () => record({ marks: marks.filter((each) => each !== mark) })),
  ]);
  if (key_frame !== null)
    rows.push([
      h("strong", {}, "Key image"),
      link(`frame ${key_frame + 1}`, "key", () => frames.seek(key_frame)),
      !isLocked(clip) && link("Remove", "key", () => record({ key_frame: null })),
    ]);
  return (
    rows.length > 0 &&
    h(
      "ul",
      { class: "actions mark-list", "aria-label": "For the report" },
      rows.map((row) => h("li", { class: "actions" }, row)),
    )
  );
}
