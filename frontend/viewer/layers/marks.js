// Calipers, arrows and M-mode lines, over the picture.
import { pixelOf } from "../framing.js";
import { lengthOf } from "../rays.js";

const INK = "#ffe14d";
const [TICK_PX, ARROW_HEAD_PX, LETTER_PX] = [6, 14, 15];

/** @typedef {Line & {kind: string, label?: string}} Drawn a "guide" is dotted, and a "point" a cross */

/** @implements {Layer} */
export class MarksLayer {
  /** @param {(scene: Scene) => Drawn[]} marksOn those to show on the frame that is on screen */
  constructor(marksOn) {
    this.marksOn = marksOn;
  }

  /** @param {CanvasRenderingContext2D} pen @param {Scene} scene */
  paint(pen, scene) {
    const pixel = pixelOf(pen);
    pen.font = `600 ${LETTER_PX * pixel}px system-ui, sans-serif`;
    pen.lineJoin = "round";
    for (const mark of this.marksOn(scene)) {
      const path = pathOf(mark, pixel);
      pen.setLineDash(mark.kind === "guide" ? [2 * pixel, 5 * pixel] : []);
      pen.lineWidth = 3.5 * pixel;
      pen.strokeStyle = "#000";
      pen.stroke(path);
      if (mark.label) write(pen, mark, mark.label, pixel);
      pen.lineWidth = 1.5 * pixel;
      pen.strokeStyle = INK;
      pen.stroke(path);
    }
  }
}

/** @param {Drawn} mark @param {number} pixel */
function pathOf({ kind, start, end }, pixel) {
  const path = new Path2D();
  const heading = Math.atan2(end[1] - start[1], end[0] - start[0]);
  /** @param {number[]} from @param {number[]} turns in half turns from the line's heading @param {number} length */
  function spokes([x, y], turns, length) {
    for (const angle of turns.map((turn) => heading + turn * Math.PI)) {
      path.moveTo(x, y);
      path.lineTo(x + length * pixel * Math.cos(angle), y + length * pixel * Math.sin(angle));
    }
  }
  spokes(start, [0], lengthOf({ start, end }) / pixel);
  if (kind === "arrow") spokes(end, [0.85, -0.85], ARROW_HEAD_PX);
  if (kind === "caliper") for (const at of [start, end]) spokes(at, [0.5, -0.5], TICK_PX);
  if (kind === "point") spokes(end, [0, 0.5, 1, 1.5], ARROW_HEAD_PX);
  return path;
}

/** @param {CanvasRenderingContext2D} pen @param {Line} line @param {string} text @param {number} pixel */
function write(pen, { start, end }, text, pixel) {
  const [x, y, { a, b }] = [2 * TICK_PX * pixel, -TICK_PX * pixel, pen.getTransform()];
  pen.save();
  pen.translate((start[0] + end[0]) / 2, (start[1] + end[1]) / 2);
  pen.rotate(-Math.atan2(b, a)); // The picture may be turned, and a number must not be.
  pen.setLineDash([]);
  pen.strokeText(text, x, y);
  pen.fillStyle = INK;
  pen.fillText(text, x, y);
  pen.restore();
}
