// One clip, large. The picture and its heatmap are painted together, from one captured frame.
import { token } from "../shared/plotly.js";
import { Frames } from "./frames.js";
import { framing } from "./media.js";

export const PLAIN_LOOK = { zoom: 1, panX: 0, panY: 0, brightness: 1, contrast: 1, opacity: 0.55, speed: 1 };

export class Player {
  look = { ...PLAIN_LOOK };
  /** `strengths` scale each frame's map, which by itself is only relative. @type {(Heatmaps & {strengths?: number[]}) | undefined} */
  heat;
  /** One frame as it was before anonymising. @type {{frame: number, picture: ImageBitmap} | undefined} */
  original;
  #heatCanvas = document.createElement("canvas");

  /** @param {HTMLCanvasElement} canvas @param {Facts} facts @param {import("./pictures.js").Pictures} pictures @param {number[]} times */
  constructor(canvas, facts, pictures, times) {
    this.canvas = canvas;
    this.facts = facts;
    this.frames = new Frames(pictures, times, facts.duration_s || 1);
    this.frames.addEventListener("change", () => this.paint());
    // As a <video> would, for whatever waits until a clip moves.
    this.frames.addEventListener("playing", () => canvas.dispatchEvent(new Event("playing")));
  }

  toggle() {
    if (this.frames.isPlaying) this.frames.seek(this.frames.shown);
    else this.frames.play();
  }

  /** @param {number} count */
  step = (count) => this.frames.seek(this.frames.target + count);

  paint() {
    const { canvas, look } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
    const view = framing(this.facts);
    const scale = look.zoom * Math.min(width / view.width, height / view.height);
    pen.fillRect(0, 0, width, height);
    pen.save();
    pen.translate(width / 2 + look.panX * devicePixelRatio, height / 2 + look.panY * devicePixelRatio);
    pen.scale(scale, scale);
    pen.translate(-view.x - view.width / 2, -view.y - view.height / 2);
    pen.drawImage(this.frames.still, 0, 0);
    pen.beginPath();
    for (const [x, y] of this.facts.beam) pen.lineTo(x, y);
    pen.clip();
    if (this.original?.frame === this.frames.shown) this.#paintOriginal(pen, this.original.picture);
    if (this.heat) this.#paintHeat(pen, this.heat);
    pen.restore();
    canvas.style.filter =
      look.brightness === 1 && look.contrast === 1
        ? ""
        : `brightness(${look.brightness}) contrast(${look.contrast})`;
    canvas.dataset.frame = String(this.frames.shown);
    this.frames.speed = look.speed;
  }

  /** @param {CanvasRenderingContext2D} pen @param {ImageBitmap} picture */
  #paintOriginal(pen, picture) {
    pen.drawImage(picture, 0, 0, ...this.facts.size);
    pen.strokeStyle = token("warn");
    pen.setLineDash([4, 4]);
    const { shown } = this.frames;
    for (const { box, first, last } of this.facts.covered ?? []) {
      const { left, top, right, bottom } = box;
      if (first <= shown && shown <= (last ?? shown)) pen.strokeRect(left, top, right - left, bottom - top);
    }
  }

  /** @param {CanvasRenderingContext2D} pen @param {Heatmaps & {strengths?: number[]}} heat */
  #paintHeat(pen, { rows, columns, levels, strengths }) {
    const cells = new ImageData(columns, rows);
    for (let cell = 0; cell < rows * columns; cell++) {
      const level = levels[this.frames.shown * rows * columns + cell];
      cells.data.set([255, 40 + 0.75 * level, 20, level], cell * 4);
    }
    Object.assign(this.#heatCanvas, { width: columns, height: rows })
      .getContext("2d")
      ?.putImageData(cells, 0, 0);
    const [left, top, right, bottom] = this.facts.heatmap_box;
    pen.globalAlpha = this.look.opacity * (strengths?.[this.frames.shown] ?? 1);
    pen.drawImage(this.#heatCanvas, left, top, right - left, bottom - top);
  }
}
