// The outlines over a small looping picture. The browser says which frame that shows, nearly always rightly.
import { h } from "../shared/dom.js";
import { frameAt } from "./frames.js";
import { roundTheBeam } from "./framing.js";
import { indexOf, outlinesOf } from "./media.js";
import { outlinesAreOn, strokeOutlines } from "./outlines.js";
import { hasMap } from "./signs.js";

const ROUNDING_S = 0.002;

export class LoopOutlines {
  canvas = h("canvas", { class: "outlines", "aria-hidden": true });
  note = h("small");
  /** @type {{outlines: Outlines, times: number[], area: Area} | undefined} */ #drawn;
  /** @type {Clip | undefined} */ #clip;
  #time = 0;

  /** @param {HTMLVideoElement} video */
  constructor(video) {
    /** @type {VideoFrameRequestCallback} */
    const onFrame = (_, { mediaTime }) => {
      this.#time = mediaTime;
      this.#paint();
      video.requestVideoFrameCallback(onFrame);
    };
    video.requestVideoFrameCallback?.(onFrame);
    new ResizeObserver(([{ contentRect }]) => {
      this.canvas.width = Math.round(contentRect.width * devicePixelRatio);
      this.canvas.height = Math.round(contentRect.height * devicePixelRatio);
      this.#paint();
    }).observe(this.canvas);
  }

  /** @param {Clip} clip */
  async show(clip) {
    const wanted = (this.#clip = outlinesAreOn() && hasMap(clip) ? clip : undefined);
    const fetched = wanted && (await Promise.all([outlinesOf(clip), indexOf(clip)]).catch(() => undefined));
    if (wanted !== this.#clip) return;
    this.note.textContent = wanted && !fetched ? "Outlines not fetched" : "";
    const area = roundTheBeam(/** @type {Facts} */ (clip.facts));
    this.#drawn = fetched && { outlines: fetched[0], times: fetched[1].times, area };
    this.canvas.hidden = !this.#drawn;
    this.#paint();
  }

  #paint() {
    if (!this.#drawn) return;
    const { outlines, times, area } = this.#drawn;
    const { canvas } = this;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.resetTransform();
    pen.clearRect(0, 0, canvas.width, canvas.height);
    const scale = canvas.width / area.width;
    pen.setTransform(scale, 0, 0, scale, -scale * area.x, -scale * area.y);
    strokeOutlines(pen, outlines[frameAt(times, this.#time + ROUNDING_S)], { withAnatomy: false });
  }
}
