// One line of the picture over time. The server makes the strip, as it does for the report.
import { api } from "../shared/api.js";
import { h } from "../shared/dom.js";

/** @implements {Layer} */
export class MModePanel {
  #canvas = h("canvas", { role: "img", "aria-label": "M-mode: depth runs down, and time across" });
  #marker = h("div", { class: "marker" });
  #caption = h("p", { class: "caption" });
  #picture = h("div", { class: "picture" }, this.#canvas, this.#marker);
  element = h("div", { class: "screen m-mode" }, this.#caption, this.#picture);
  /** @type {(Line & {frame: number}) | undefined} */ line;
  /** @type {Api<"MMode"> | undefined} */ #strip;

  /** @param {Scene} scene @param {Line & {frame: number}} line */
  async show(scene, { start, end, frame }) {
    this.close();
    const line = (this.line = { start, end, frame });
    this.#caption.textContent = "M-mode · working it out…";
    /** @type {Api<"MMode"> | Error} */
    const strip = await api("POST", `clips/${scene.clip.id}/m-mode/`, line).catch((error) => error);
    if (line !== this.line) return;
    if (strip instanceof Error) {
      this.#caption.textContent = `M-mode could not be made. ${strip.message}`;
      return;
    }
    this.#draw((this.#strip = strip));
    const span = `${strip.from_s.toFixed(1)} to ${strip.to_s.toFixed(1)} s`;
    const rate = `${Math.round(scene.facts.frames / scene.facts.duration_s)} lines a second`;
    this.#caption.textContent = `M-mode · ${span} · ${rate}${scene.facts.timing_assumed ? " · speed assumed" : ""}`;
    this.element.classList.remove("blank");
    this.onFrame(scene);
  }

  /** @param {Api<"MMode">} strip */
  #draw({ rows, columns, levels }) {
    const cells = new ImageData(columns, rows);
    const bytes = atob(levels);
    for (let cell = 0; cell < bytes.length; cell++) {
      cells.data.fill(bytes.charCodeAt(cell), 4 * cell, 4 * cell + 3);
      cells.data[4 * cell + 3] = 255;
    }
    Object.assign(this.#canvas, { width: columns, height: rows }).getContext("2d")?.putImageData(cells, 0, 0);
  }

  /** @param {Scene} scene */
  onFrame({ frames: { times, shown } }) {
    if (!this.#strip) return;
    const { from_s, to_s } = this.#strip;
    this.#marker.style.left = `${(100 * (times[shown] - from_s)) / (to_s - from_s)}%`;
  }

  close() {
    this.line = this.#strip = undefined;
    this.element.classList.add("blank");
  }
}
