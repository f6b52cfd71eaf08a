// Looking under a held clip's boxes: the original, within the beam only.
import { token } from "../../shared/plotly.js";
import { toggleButton } from "../../shared/toggle.js";
import { clipToBeam, pixelOf } from "../framing.js";
import { OriginalLayer } from "./original.js";

/** A clip from an older release has no list of its boxes. @param {Clip} clip */
export const canUncover = ({ hold, has_original, facts }) =>
  Boolean(hold && has_original && facts && facts.covered?.length !== 0);

export class UnderBoxesLayer extends OriginalLayer {
  #isOn = false;

  toggle() {
    const wasOn = this.#isOn;
    this.close();
    this.#isOn = !wasOn;
    if (this.#isOn) this.viewer.pause();
    this.viewer.refresh();
  }

  close() {
    this.#isOn = false;
    super.close();
  }

  /** @param {Scene} scene */
  #isUncovered = (scene) => this.#isOn && canUncover(scene.clip);

  /** @param {Scene} scene */
  isWanted(scene) {
    return this.#isUncovered(scene) && super.isWanted(scene);
  }

  /** @param {Scene} scene */
  controls({ clip }) {
    return canUncover(clip) && toggleButton("Look under the boxes", this.#isOn, () => this.toggle());
  }

  /** @param {Scene} scene */
  note(scene) {
    return this.#isUncovered(scene) ? super.note(scene) : "";
  }

  /** @param {CanvasRenderingContext2D} pen @param {Scene} scene */
  paint(pen, scene) {
    if (!this.isWanted(scene)) return;
    clipToBeam(pen, scene.facts);
    super.paint(pen, scene);
    pen.strokeStyle = token("warn");
    const pixel = pixelOf(pen);
    pen.lineWidth = 1.5 * pixel;
    pen.setLineDash([4 * pixel, 4 * pixel]);
    const { shown } = scene.frames;
    for (const { box, first, last } of scene.facts.covered ?? []) {
      const { left, top, right, bottom } = box;
      if (first <= shown && shown <= (last ?? shown)) pen.strokeRect(left, top, right - left, bottom - top);
    }
  }
}
