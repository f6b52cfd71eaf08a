// Where the clip stands, over a chart if a layer draws one. Dragging along it seeks.
import { h } from "../shared/dom.js";
import { onDrag } from "./dragging.js";
import { frameAt } from "./frames.js";

export class Timeline {
  legend = h("p", { class: "legend" });
  /** For the choice of what it charts. */ choices = h("span", { class: "actions" });
  head = h("div", { class: "timeline-head actions spread", hidden: true }, this.legend, this.choices);
  chart = h("div", { class: "curves", role: "img", "aria-label": "Probability over time", hidden: true });
  /** For a page's own marks along the track. */ marks = h("div");
  #marker = h("div", { class: "marker" });
  #track = h("div", { class: "track" }, this.marks, this.#marker);
  #slider = h("input", { type: "range", class: "frame", min: 0, value: 0, "aria-label": "Frame" });
  elements = [this.head, h("div", { class: "timeline" }, this.chart, this.#track), this.#slider];
  /** @type {Scene["frames"] | undefined} */ #frames;

  constructor() {
    this.#slider.oninput = () => this.#frames?.seek(this.#slider.valueAsNumber);
    onDrag(this.#track, ({ clientX }) => {
      const { left, width } = this.#track.getBoundingClientRect();
      this.#frames?.seek(frameAt(this.#frames.times, ((clientX - left) / width) * this.#frames.duration));
    });
  }

  /** @param {Scene["frames"] | undefined} frames */
  show(frames) {
    this.#frames = frames;
    this.#marker.hidden = !frames;
    if (!frames) return;
    const { shown, times, duration } = frames;
    const middle = (times[shown] + frames.endOf(shown)) / 2;
    this.#marker.style.left = `${(100 * middle) / duration}%`;
    this.#slider.max = String(times.length - 1);
    this.#marker.dataset.frame = this.#slider.value = String(shown);
  }
}
