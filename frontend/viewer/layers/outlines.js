// What the lung map outlines on each frame.
import { outlinesOf } from "../media.js";
import { outlinesAreOn, outlinesButton, outlinesLegend, strokeOutlines } from "../outlines.js";
import { hasMap } from "../signs.js";

/** @implements {Layer} */
export class OutlinesLayer {
  /** @type {Outlines | undefined} */ #outlines;
  #hasFailed = false;
  #viewer;

  /** @param {import("../clip-viewer.js").ClipViewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    document.addEventListener("outlines", () => viewer.scene && this.open(viewer.scene));
  }

  /** @param {Scene} scene */
  async open(scene) {
    this.close();
    this.#viewer.refresh();
    if (!outlinesAreOn() || !hasMap(scene.clip)) return;
    const outlines = await outlinesOf(scene.clip).catch(() => undefined);
    if (scene !== this.#viewer.scene) return;
    [this.#outlines, this.#hasFailed] = [outlines, !outlines];
    this.#viewer.refresh();
  }

  close() {
    [this.#outlines, this.#hasFailed] = [undefined, false];
  }

  /** @param {Scene} scene */
  #isShown = (scene) => outlinesAreOn() && hasMap(scene.clip);

  /** @param {Scene} scene */
  controls({ clip }) {
    return hasMap(clip) && outlinesButton();
  }

  /** @param {Scene} scene */
  legend(scene) {
    return this.#isShown(scene) && outlinesLegend({ withAnatomy: true });
  }

  /** A bare picture must not pass for one on which the model saw nothing. @param {Scene} scene */
  note(scene) {
    if (!this.#isShown(scene) || this.#outlines) return "";
    return this.#hasFailed ? "the outlines could not be fetched" : "fetching the outlines…";
  }

  /** @param {CanvasRenderingContext2D} pen @param {Scene} scene */
  paint(pen, scene) {
    if (this.#isShown(scene))
      strokeOutlines(pen, this.#outlines?.[scene.frames.shown], { withAnatomy: true });
  }
}
