// Where one task's model looked, with that task's curves on the timeline.
import { button, h } from "../../shared/dom.js";
import { toggleButton } from "../../shared/toggle.js";
import { drawCurves } from "../curves.js";
import { clipToBeam } from "../framing.js";
import { heatmapsOf, timelineOf } from "../media.js";
import { TASKS } from "../tasks.js";

/** The tasks that have something to show for this clip. @param {Clip} clip */
const tasksOf = ({ prediction }) =>
  prediction && !prediction.abstained ? TASKS.filter((task) => prediction.detail[task.name]) : [];

/** @implements {Layer} */
export class HeatmapLayer {
  #isOn = false;
  /** @type {Task | undefined} */ #task;
  /** @type {(Heatmaps & {strengths?: number[]}) | undefined} */ #maps;
  #cells = document.createElement("canvas");
  #viewer;

  /** @param {import("../clip-viewer.js").ClipViewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
  }

  /** @param {Scene} scene */
  open({ clip }) {
    const tasks = tasksOf(clip);
    return this.#choose(tasks.find((task) => clip.prediction && task.hasAnswer(clip.prediction)) ?? tasks[0]);
  }

  close() {
    this.#task = this.#maps = undefined;
    this.#viewer.timeline.chart.classList.add("stale");
  }

  toggle() {
    this.#isOn = !this.#isOn;
    return this.#fetchMaps();
  }

  nextTask() {
    if (!this.#viewer.scene || !this.#task) return;
    const tasks = tasksOf(this.#viewer.scene.clip);
    return this.#choose(tasks[(tasks.indexOf(this.#task) + 1) % tasks.length]);
  }

  showKeyFrame() {
    const { scene } = this.#viewer;
    const verdict = this.#task && scene?.clip.prediction?.detail[this.#task.name];
    if (verdict) scene?.frames.seek(verdict.key_frame);
  }

  /** @param {Task | undefined} task */
  #choose(task) {
    this.close();
    this.#task = task;
    const { chart, legend } = this.#viewer.timeline;
    chart.hidden = legend.hidden = !task;
    return Promise.all([this.#fetchMaps(), this.#drawCurves()]);
  }

  async #drawCurves() {
    const [{ scene, timeline }, task] = [this.#viewer, this.#task];
    const verdict = task && scene?.clip.prediction?.detail[task.name];
    if (!scene || !task || !verdict) return;
    const isCurrent = () => scene === this.#viewer.scene && task === this.#task;
    const columns = await timelineOf(scene.clip);
    if (isCurrent()) await drawCurves(timeline, columns, task, verdict, scene.frames.duration);
    if (isCurrent()) timeline.chart.classList.remove("stale");
  }

  async #fetchMaps() {
    const [{ scene }, task] = [this.#viewer, this.#task];
    this.#viewer.refresh();
    if (!scene || !task || !this.#isOn) return;
    try {
      const [maps, columns] = await Promise.all([heatmapsOf(scene.clip, task), timelineOf(scene.clip)]);
      if (scene !== this.#viewer.scene || task !== this.#task) return;
      this.#maps = { ...maps, strengths: task.heatColumn ? columns[task.heatColumn] : undefined };
    } catch (error) {
      this.#isOn = false; // A heatmap that seems on and shows nothing would say that the model saw nothing.
      throw new Error(`The heatmap could not be fetched. ${/** @type {Error} */ (error).message}`);
    } finally {
      this.#viewer.refresh();
    }
  }

  /** @param {Scene} scene */
  controls({ clip }) {
    if (!this.#task || !clip.prediction) return;
    return [
      button(this.#task.keyFrameLabel, () => this.showKeyFrame()),
      toggleButton("Heatmap", this.#isOn, () => this.toggle()),
      tasksOf(clip).map((task) => toggleButton(task.label, task === this.#task, () => this.#choose(task))),
      !this.#task.hasAnswer(clip.prediction) &&
        h("small", {}, `The ${this.#task.label} does not apply to this clip.`),
    ];
  }

  note() {
    return this.#isOn && this.#task && !this.#maps ? "fetching the heatmap…" : "";
  }

  /** @param {CanvasRenderingContext2D} pen @param {Scene} scene */
  paint(pen, { facts, frames: { shown } }) {
    if (!this.#isOn || !this.#maps) return;
    const { rows, columns, levels, strengths } = this.#maps;
    const cells = new ImageData(columns, rows);
    for (let cell = 0; cell < rows * columns; cell++) {
      const level = levels[shown * rows * columns + cell];
      cells.data.set([255, 40 + 0.75 * level, 20, level], cell * 4);
    }
    Object.assign(this.#cells, { width: columns, height: rows }).getContext("2d")?.putImageData(cells, 0, 0);
    const [left, top, right, bottom] = facts.heatmap_box;
    clipToBeam(pen, facts);
    pen.globalAlpha = this.#viewer.look.values.opacity * (strengths?.[shown] ?? 1);
    pen.drawImage(this.#cells, left, top, right - left, bottom - top);
  }
}
