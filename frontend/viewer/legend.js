import { h } from "../shared/dom.js";

/** A sample of a line, and its name. @param {string} name @param {{color?: string, width?: number, dash?: number[]}} line */
export function legendEntry(name, { color, width = 2, dash = [] }) {
  const sample = h("canvas", { width: 26, height: 12 });
  const pen = /** @type {CanvasRenderingContext2D} */ (sample.getContext("2d"));
  Object.assign(pen, { strokeStyle: color, lineWidth: width });
  pen.setLineDash(dash);
  pen.stroke(new Path2D("M0 6H26"));
  return h("small", {}, sample, " ", name);
}
