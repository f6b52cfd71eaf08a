// Choosing a zone, to see where the probe goes for it. The drawings are fetched only when they are wanted.
import { fill, h, reporting } from "../shared/dom.js";

/** @param {Zone} zone */
export const probePlace = async (zone) => (await import("./probe-drawing.js")).probeFigure(zone);

/** @param {() => Protocol} protocol @param {string} [aim] the zone that she came to scan, for which it is open */
export function probeGuide(protocol, aim) {
  let chosen = aim;
  const body = h("div", { class: "stack" });
  const draw = reporting(async () => {
    if (!element.open) return;
    const { zones } = protocol();
    const zone = zones.find(({ code }) => code === chosen) ?? zones[0];
    const buttons = zones.map(({ code, name }) => {
      const onclick = () => ((chosen = code), draw());
      const labels = {
        "aria-pressed": code === zone.code,
        "aria-label": `Probe for ${code}, ${name}`,
      };
      return h("button", { type: "button", "data-key": `probe ${code}`, ...labels, onclick }, code);
    });
    const style = `grid-template-columns: repeat(${zones.length / 2}, 1fr)`;
    fill(body, h("div", { class: "probe-zones", style }, buttons), await probePlace(zone));
  });
  const summary = h("summary", {}, "Where the probe goes");
  const element = h("details", { class: "card", open: Boolean(aim), ontoggle: draw }, summary, body);
  return { element, draw };
}
