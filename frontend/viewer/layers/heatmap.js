// Where one task's model looked. The timeline has a curve for each finding, or else that task's own.
import { button, h, redraw } from "../../shared/dom.js";
import { toggleButton } from "../../shared/toggle.js";
import { drawCurves, drawFindings, lanesOf } from "../curves.js";
import { clipToBeam } from "../framing.js";
import { heatmapsOf, timelineOf } from "../media.js";
import { flagsOf } from "../signs.js";
import { TASKS } from "../tasks.js";

/** The tasks that have something to show for this clip. @param {Clip} clip */
const tasksOf = ({ prediction }) =>
  prediction && !prediction.abstained ? TASKS.filter((task) => prediction.detail[task.name]) : [];

/** @implements {Layer} */
export class HeatmapLayer {
  #isOn = false;
  #showsFindings = true;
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
    const task = tasks.find((task) => clip.prediction && task.hasAnswer(clip.prediction)) ?? tasks[0];
    return this.#choose(task, lanesOf(clip).length > 0);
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
    const { scene } = this.#viewer;
    if (!scene || !this.#task) return;
    const tasks = tasksOf(scene.clip);
    const next = tasks[this.#showsFindings ? 0 : tasks.indexOf(this.#task) + 1];
    return next || !lanesOf(scene.clip).length ? this.#choose(next ?? tasks[0]) : this.open(scene);
  }

  /** @param {Clip} clip */
  #flagOnShow = (clip) => this.#showsFindings && flagsOf(clip)[0];

  showKeyFrame() {
    const { scene } = this.#viewer;
    const verdict = this.#task && scene?.clip.prediction?.detail[this.#task.name];
    if (!scene || !verdict) return;
    const flag = this.#flagOnShow(scene.clip);
    scene.frames.seek(flag ? flag.keyFrame : verdict.key_frame);
  }

  /** @param {Task | undefined} task */
  #choose(task, showsFindings = false) {
    this.close();
    [this.#task, this.#showsFindings] = [task, showsFindings];
    const { scene, timeline } = this.#viewer;
    timeline.chart.hidden = timeline.head.hidden = !task;
    if (scene)
      redraw(
        timeline.choices,
        lanesOf(scene.clip).length > 0 && toggleButton("Findings", showsFindings, () => this.open(scene)),
        tasksOf(scene.clip).map((each) =>
          toggleButton(each.label, each === task && !showsFindings, () => this.#choose(each)),
        ),
      );
    return Promise.all([this.#fetchMaps(), this.#drawCurves()]);
  }

  async #drawCurves() {
    const [{ scene, timeline }, task, showsFindings] = [this.#viewer, this.#task, this.#showsFindings];
    const verdict = task && scene?.clip.prediction?.detail[task.name];
    if (!scene || !task || !verdict) return;
    const isCurrent = () =>
      scene === this.#viewer.scene && task === this.#task && showsFindings === this.#showsFindings;
    const [columns, { duration }] = [await timelineOf(scene.clip), scene.frames];
    if (!isCurrent()) return;
    if (showsFindings) await drawFindings(timeline, columns, lanesOf(scene.clip), duration);
    else await drawCurves(timeline, columns, task, verdict, duration);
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
      button(this.#flagOnShow(clip) ? "Worst frame" : this.#task.keyFrameLabel, () => this.showKeyFrame()),
      toggleButton("Heatmap", this.#isOn, () => this.toggle()),
      !this.#task.hasAnswer(clip.prediction) &&
        h("small", {}, `The ${this.#task.label} does not apply to this clip.`),
    ];
  }

  note() {
    if (!this.#isOn || !this.#task) return "";
    return this.#maps ? `heatmap: ${this.#task.label}` : "fetching the heatmap…";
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
