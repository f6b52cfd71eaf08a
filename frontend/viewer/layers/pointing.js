// Picking a line on the picture: by a drag, by two taps, or with the arrows and Enter.
import { uprightTurns } from "../framing.js";
import { lengthOf, withinPicture } from "../rays.js";

const LEAST_DRAG_PX = 8;
const [STEP, LONG_STEP] = [1, 15]; // in the clip's pixels
/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @implements {Layer} */
export class PointingLayer {
  overlay = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  /** The line's first end, once that is placed. @type {number[] | undefined} */ start;
  /** @type {number[] | undefined} */ cursor;
  /** @type {{points: 1 | 2, onPicked: (line: Line) => unknown} | undefined} */ #wish;
  #viewer;

  /** @param {import("../clip-viewer.js").ClipViewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    const svg = this.overlay;
    const label = "The picture. The arrows move the point, faster with Shift, and Enter places it.";
    const attributes = { class: "pointing", role: "application", "aria-label": label, tabindex: "0" };
    for (const [name, value] of Object.entries(attributes)) svg.setAttribute(name, value);
    svg.onpointerdown = (event) => {
      svg.setPointerCapture(event.pointerId);
      this.#moveTo(this.#place(event));
      this.start ??= this.cursor;
    };
    svg.onpointermove = (event) => this.#moveTo(this.#place(event));
    svg.onpointerup = () => this.#finish(LEAST_DRAG_PX / this.#scale);
    svg.onkeydown = (event) => this.#onKey(event);
    this.stop();
  }

  /** @param {1 | 2} points @param {(line: Line) => unknown} onPicked of one point, that is its `end` */
  ask(points, onPicked) {
    this.stop();
    this.#wish = { points, onPicked };
    this.overlay.removeAttribute("hidden");
    this.overlay.focus({ preventScroll: true });
  }

  stop() {
    this.#wish = this.start = this.cursor = undefined;
    this.overlay.setAttribute("hidden", "");
  }

  get #facts() {
    return /** @type {Scene} */ (this.#viewer.scene).facts;
  }

  get #scale() {
    const { width, height } = this.overlay.getBoundingClientRect();
    return Math.max(width, height) / Math.max(...this.#facts.size);
  }

  /** From a way on the screen to the same way in the clip. @param {number[]} way */
  #turnedBack([x, y]) {
    for (let turn = 0; turn < uprightTurns(this.#facts); turn++) [x, y] = [-y, x];
    return [x, y];
  }

  /** @param {PointerEvent} event */
  #place({ clientX, clientY }) {
    const { left, top, width, height } = this.overlay.getBoundingClientRect();
    const fromMiddle = this.#turnedBack([clientX - left - width / 2, clientY - top - height / 2]);
    return fromMiddle.map((offset, axis) => this.#facts.size[axis] / 2 + offset / this.#scale);
  }

  /** @param {number[]} point */
  #moveTo(point) {
    this.cursor = withinPicture(this.#facts, point);
    this.#viewer.refresh();
  }

  /** A line that is too short is a first tap, and waits for the second. @param {number} shortest */
  #finish(shortest) {
    if (!this.#wish || !this.start || !this.cursor) return;
    const line = { start: this.start, end: this.cursor };
    if (this.#wish.points === 2 && lengthOf(line) < Math.max(shortest, 1)) return;
    this.start = undefined;
    this.#wish.onPicked(line);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const way = ARROWS[event.key];
    if (!way && (event.key !== "Enter" || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    const [left, top, right, bottom] = this.#facts.heatmap_box;
    const [x, y] = this.cursor ?? [(left + right) / 2, (top + bottom) / 2];
    const [across, down] = this.#turnedBack(way ?? [0, 0]).map(
      (each) => each * (event.shiftKey ? LONG_STEP : STEP),
    );
    this.#moveTo([x + across, y + down]);
    if (way) return;
    this.start ??= this.cursor;
    this.#finish(1);
  }
}
