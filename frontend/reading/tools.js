// The caliper, the arrow, M-mode and the key image. What they make is part of her answer on the clip.
import { sendFrame } from "../conversation/in-room.js";
import { button, fill, h, redraw, reporting, toast } from "../shared/dom.js";
import { toggleButton } from "../shared/toggle.js";
import { MarksLayer } from "../viewer/layers/marks.js";
import { PointingLayer } from "../viewer/layers/pointing.js";
import { MModePanel } from "../viewer/m-mode.js";
import { depthLine, rayThrough } from "../viewer/rays.js";
import { MAPPED_SIGNS } from "../viewer/signs.js";
import { record } from "./answering.js";
import { findingsOf } from "./answers.js";
import { markList } from "./mark-list.js";
import { clipToAnswer, isLocked, room, update } from "./room.js";
import { DepthField, measure, millimetres } from "./scale.js";

const TOOLS = {
  caliper: { label: "Caliper", prompt: "Drag from one end to the other, or tap each." },
  arrow: { label: "Arrow", prompt: "Drag from its tail to its tip, or tap each." },
  m_mode: { label: "M-mode", prompt: "Tap the ray to follow." },
};
/** @typedef {keyof typeof TOOLS} Tool */

export class Tools {
  /** @type {Tool | undefined} */ inHand;
  mMode = new MModePanel();
  #depth = new DepthField();
  #prompt = h("div", { class: "actions", role: "status" });
  #bar = h("div", { class: "note info actions tool-bar", hidden: true }, this.#depth.element, this.#prompt);
  #list = h("div", { class: "stack" });
  #viewer;
  #pointing;

  /** @param {import("../viewer/clip-viewer.js").ClipViewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    this.#pointing = new PointingLayer(viewer);
    /** @type {Layer} */
    const own = { open: ({ clip }) => this.#depth.startOn(clip), close: () => this.#drop() };
    this.layers = [new MarksLayer((scene) => this.#marksOn(scene)), this.#pointing, this.mMode, own];
    this.#depth.input.oninput = () => update();
    this.#depth.input.onchange = reporting(() => this.#measureAgain());
    this.#depth.input.onkeydown = ({ key }) =>
      key === "Enter" && this.#depth.mm ? this.#pointing.overlay.focus({ preventScroll: true }) : undefined;
    fill(viewer.slots.underTools, this.#bar, this.#list);
  }

  #drop() {
    this.inHand = undefined;
    this.#pointing.stop();
    this.mMode.close();
  }

  putDown() {
    this.#drop();
    update();
  }

  /** The open clip, if she may mark the frame on screen. Otherwise she is told why not. */
  #sceneToMark() {
    const { scene } = this.#viewer;
    if (!scene) return toast("Open the clip large first.");
    if (scene.whyInexact) return toast(`Frames cannot be told apart, as ${scene.whyInexact}.`);
    this.#viewer.pause();
    return clipToAnswer() && scene;
  }

  /** @param {Tool} tool */
  take(tool) {
    if (tool === this.inHand) return this.putDown();
    const scene = (tool === "m_mode" && this.#viewer.scene) || this.#sceneToMark();
    if (!scene) return;
    if (tool === "m_mode" && scene.facts.still) return toast("A still picture has no M-mode.");
    if (tool === "caliper" && scene.facts.depth_changes)
      return toast("The depth changes during this clip, so nothing on it can be measured.");
    this.#drop();
    this.inHand = tool;
    this.#pointing.ask(
      tool === "m_mode" ? 1 : 2,
      reporting((line) => this.#onPicked(scene, tool, line)),
    );
    update();
    if (this.#needsDepth(scene) && !this.#depth.mm) this.#depth.input.focus();
  }

  /** @param {Scene} scene */
  #needsDepth = ({ facts }) => this.inHand === "caliper" && !facts.mm_per_px;

  /** @param {Scene} scene @param {Tool} kind @param {Line} line */
  #onPicked(scene, kind, line) {
    const { clip, facts, frames } = scene;
    if (kind === "m_mode") {
      const ray = rayThrough(facts, line.end);
      return ray ? this.#showMMode(scene, { ...ray, frame: frames.shown }) : toast("Tap inside the beam.");
    }
    frames.seek(frames.shown); // She may have set it playing again.
    const mark = { kind, frame: frames.shown, ...line };
    if (kind === "arrow") return this.#add(clip, mark);
    const length = measure(facts, line, this.#depth.mm);
    if (!length) return (this.#depth.input.focus(), toast("Type the depth first."));
    const present = MAPPED_SIGNS.filter(({ name }) => findingsOf(clip)[name]);
    this.#add(clip, { ...mark, ...length, of: present.length === 1 ? present[0].word : "other" });
  }

  /** @param {Scene} scene @param {Line & {frame: number}} line */
  async #showMMode(scene, line) {
    const shown = this.mMode.show(scene, line);
    update();
    await shown;
  }

  /** @param {Clip} clip @param {Mark} mark */
  #add(clip, mark) {
    const { marks } = findingsOf(clip);
    if (marks.length >= room.tables.most_marks)
      return toast(`A clip takes ${room.tables.most_marks} marks. Remove one first.`);
    this.#drop();
    record({ marks: [...marks, mark] });
  }

  /** A depth that she corrects holds for the calipers that she has drawn already. */
  #measureAgain() {
    const [{ scene }, { mm }] = [this.#viewer, this.#depth];
    const marks = scene ? findingsOf(scene.clip).marks : [];
    if (!scene || !mm || !marks.some((mark) => mark.depth_mm && mark.depth_mm !== mm)) return;
    record({
      marks: marks.map((mark) => (mark.depth_mm ? { ...mark, ...measure(scene.facts, mark, mm) } : mark)),
    });
  }

  chooseKeyImage() {
    const scene = this.#sceneToMark();
    if (scene) record({ key_frame: scene.frames.target });
  }

  /** @param {Scene} scene @returns {import("../viewer/layers/marks.js").Drawn[]} */
  #marksOn(scene) {
    const { clip, facts, frames } = scene;
    const { start, cursor } = this.#pointing;
    /** @param {Line | undefined} line @param {string} kind @param {number} [mm] */
    const drawn = (line, kind, mm) => (line ? [{ ...line, kind, label: mm ? millimetres(mm) : "" }] : []);
    const kept = findingsOf(clip).marks.filter(
      ({ kind, frame }) => frame === frames.shown && kind !== "m_mode",
    );
    const line = start && cursor && { start, end: cursor };
    const length = line && this.inHand === "caliper" ? measure(facts, line, this.#depth.mm) : undefined;
    return [
      kept.flatMap((mark) => drawn(mark, mark.kind, mark.mm)),
      drawn(this.mMode.line, "m_mode"),
      this.#needsDepth(scene) ? drawn(depthLine(facts), "guide") : [],
      this.inHand === "m_mode"
        ? drawn(cursor && rayThrough(facts, cursor), "guide")
        : drawn(
            line || (cursor && { start: cursor, end: cursor }),
            (line && this.inHand) || "point",
            length?.mm,
          ),
    ].flat();
  }

  /** @param {Scene} scene */
  #promptFor(scene) {
    const { line } = this.mMode;
    const needsDepth = this.#needsDepth(scene) && !this.#depth.mm;
    const isNew = this.inHand && line && !isLocked(scene.clip);
    return [
      needsDepth ? this.#depth.prompt : this.inHand && TOOLS[this.inHand].prompt,
      isNew && button("Add it to the report", () => this.#add(scene.clip, { ...line, kind: "m_mode" })),
      button(line ? "Close M-mode" : "Cancel", () => this.putDown(), "plain"),
    ];
  }

  /** @param {Scene} scene @param {Mark} mark */
  #showMark(scene, mark) {
    scene.frames.seek(mark.frame);
    if (mark.kind === "m_mode") return (this.#drop(), this.#showMMode(scene, mark));
  }

  draw() {
    const { scene, slots } = this.#viewer;
    const isOpen = scene && !isLocked(scene.clip);
    if (!isOpen && this.inHand !== "m_mode" && this.inHand) this.#drop();
    const tools = /** @type {Tool[]} */ (isOpen ? Object.keys(TOOLS) : ["m_mode"]);
    /** @param {Scene} scene */
    const send = ({ clip, frames }) => (
      this.#viewer.pause(),
      sendFrame({ clip, frame: frames.target, marks: findingsOf(clip).marks })
    );
    redraw(
      slots.tools,
      scene && [
        tools.map((tool) => toggleButton(TOOLS[tool].label, tool === this.inHand, () => this.take(tool))),
        isOpen && button("Key image", () => this.chooseKeyImage()),
        button("Send frame…", () => send(scene)),
      ],
    );
    this.#bar.hidden = !this.inHand && !this.mMode.line;
    this.#depth.element.hidden = !scene || !this.#needsDepth(scene);
    redraw(this.#prompt, scene && !this.#bar.hidden && this.#promptFor(scene));
    redraw(this.#list, scene && markList(scene, (mark) => this.#showMark(scene, mark)));
  }
}
