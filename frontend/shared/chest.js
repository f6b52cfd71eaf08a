import { h } from "./dom.js";

/**
 * The zones as they lie on the chest, seen facing the patient.
 * @template {Zone} Place
 * @param {{zones: Place[], columns: number}} protocol @param {(zone: Place) => import("./dom.js").Child} content
 */
export function chestMap(protocol, content) {
  const cells = protocol.zones.map((zone) => {
    const style = `grid-area: ${zone.row + 2} / ${zone.column + 1}`;
    return h("div", { class: "zone", style, "data-zone": zone.code }, content(zone));
  });
  const half = protocol.columns / 2;
  const sides = ["Patient’s right", "Patient’s left"].map((text, index) =>
    h("p", { class: "side", style: `grid-area: 1 / ${1 + index * half} / 2 / span ${half}` }, text),
  );
  return h("div", { class: "chest", style: `--columns: ${protocol.columns}` }, sides, cells);
}
