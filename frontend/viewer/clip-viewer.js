// <clip-viewer>: one clip, large. A page gives it screens of layers, and then clips to show.
import { ApiError } from "../shared/api.js";
import { button, fill, h, redraw, reporting } from "../shared/dom.js";
import { arrivalText } from "./download.js";
import { roundTheBeam } from "./framing.js";
import { Look } from "./look.js";
import { notePlayed } from "./played.js";
import { openScene } from "./scene.js";
import { Screen } from "./screen.js";
import { Timeline } from "./timeline.js";

/** Fires "open" when a clip is ready, "playing" as a <video> would, and "played". */
export class ClipViewer extends HTMLElement {
  /** Undefined until the clip has loaded. @type {Scene | undefined} */ scene;
  look = new Look(() => this.#paint());
  timeline = new Timeline();
  /** Where a page may put things of its own. */
  slots = {
    beside: h("div", { class: "beside" }),
    beforePlay: h("span", { class: "slot" }),
    afterPlay: h("span", { class: "slot" }),
    tools: h("span", { class: "slot" }),
    underTools: h("div", { class: "stack under-tools" }),
    underTimeline: h("div", { class: "actions" }),
  };
  /** @type {Map<Screen, string>} each with its name */ #screens = new Map();
  #play = h("button", { type: "button", onclick: () => this.playOrPause() }, "Play");
  #controls = h("span", { class: "slot" });
  #legend = h("div", { class: "stack" });
  #resizing = new ResizeObserver(() => this.#paint());
  /** @type {Clip | undefined} */ #clip;
  #title = "";
  #failure = "";
  #playsOnOpen = true;

  connectedCallback() {
    fill(
      this,
      h("div", { class: "screens" }, this.slots.beside),
      h(
        "div",
        { class: "actions controls", "data-repeatable": "" },
        h(
          "span",
          { class: "slot transport" },
          this.slots.beforePlay,
          this.#play,
          button("‹ Frame", () => this.step(-1)),
          button("Frame ›", () => this.step(1)),
          this.slots.afterPlay,
        ),
        h("span", { class: "slot layers" }, this.#controls, this.slots.tools),
      ),
      this.slots.underTools,
      this.#legend,
      this.timeline.elements,
      this.slots.underTimeline,
      this.look.element,
    );
  }

  disconnectedCallback() {
    this.show(undefined);
  }

  /** Every screen shows the same frame. @param {Layer[]} layers from the bottom up */
  addScreen(layers, { name = "", framing = roundTheBeam } = {}) {
    const screen = new Screen(layers, framing, this.look);
    this.#screens.set(screen, name);
    this.slots.beside.before(screen.element);
    this.#resizing.observe(screen.picture);
  }

  get #layers() {
    return [...this.#screens.keys()].flatMap((screen) => screen.layers);
  }

  /** The clip that is already open plays on. @param {Clip | undefined} clip @param {string} [title] */
  show(clip, title = "") {
    const [old, { scene }] = [this.#clip, this];
    this.#clip = clip?.run ? clip : undefined;
    this.#title = title;
    this.hidden = !this.#clip;
    if (this.#clip?.run !== old?.run || (this.#failure && !scene)) this.#open();
    else if (scene && clip) {
      scene.clip = clip;
      if (clip.prediction?.id !== old?.prediction?.id) this.#openLayers(scene);
    }
    this.refresh();
  }

  async #open() {
    const clip = this.#clip;
    this.scene?.frames.dispose();
    this.scene?.file.removeEventListener("progress", this.#onProgress);
    this.scene = undefined;
    this.#failure = "";
    this.#playsOnOpen = true;
    for (const layer of this.#layers) layer.close?.();
    this.look.recentre();
    if (!clip) return;
    try {
      const scene = await openScene(clip);
      if (this.#clip?.run !== clip.run || this.scene) return scene.frames.dispose();
      this.#start(Object.assign(scene, { clip: this.#clip }));
    } catch (error) {
      if (this.#clip?.run !== clip.run || this.scene) return;
      this.#failure = `This clip could not be fetched. ${/** @type {Error} */ (error).message}`;
    }
    this.refresh();
  }

  /** @param {Scene} scene */
  #start(scene) {
    const { frames } = (this.scene = scene);
    frames.addEventListener("change", () => {
      this.#failure = "";
      for (const layer of this.#layers) layer.onFrame?.(scene);
      this.#paint();
      notePlayed(this, scene.clip, frames.playedS);
    });
    frames.addEventListener("playing", () => this.dispatchEvent(new Event("playing")));
    scene.file.addEventListener("progress", this.#onProgress);
    frames.addEventListener("error", (event) => {
      const { error } = /** @type {ErrorEvent} */ (event);
      this.#failure =
        error instanceof ApiError
          ? `The rest of this clip could not be fetched. ${error.message} Press Play to go on.`
          : "This browser cannot play the clip.";
      this.#paint();
    });
    if (this.#playsOnOpen) frames.play();
    else frames.seek(0);
    this.#openLayers(scene);
    this.dispatchEvent(new Event("open"));
  }

  #onProgress = () => this.#paint();

  /** @param {Scene} scene */
  #openLayers(scene) {
    for (const layer of this.#layers) reporting(() => layer.open?.(scene))();
  }

  /** A clip that is still loading opens paused. */
  pause() {
    this.#playsOnOpen = false;
    this.step(0);
  }

  playOrPause() {
    if (this.scene?.frames.isPlaying) this.pause();
    else this.scene?.frames.play();
  }

  /** @param {number} count */
  step(count) {
    this.scene?.frames.seek(this.scene.frames.target + count);
  }

  /** A layer calls this when what it shows has changed. */
  refresh() {
    const { scene } = this;
    redraw(
      this.#controls,
      scene && this.#layers.map((layer) => layer.controls?.(scene)),
      !scene && this.#failure && button("Try again", () => this.show(this.#clip, this.#title)),
    );
    redraw(this.#legend, scene && this.#layers.map((layer) => layer.legend?.(scene)));
    this.#paint();
  }

  #paint() {
    const frames = this.scene?.frames;
    if (frames) frames.speed = this.look.values.speed;
    redraw(this.#play, frames?.isPlaying ? "Pause" : "Play");
    this.timeline.show(frames);
    const scene = frames?.hasPicture ? this.scene : undefined; // No outlines on a black screen.
    for (const [screen, name] of this.#screens) screen.paint(scene, [name, ...this.#caption()]);
  }

  #caption() {
    if (this.#failure || !this.scene?.frames.hasPicture) return [this.#title, this.#failure || "Loading…"];
    const { facts, file, frames, whyInexact } = this.scene;
    return [
      this.#title,
      facts.still ? "still picture" : `frame ${frames.shown + 1} of ${frames.times.length}`,
      arrivalText(file),
      frames.awaited === undefined ? "" : `going to frame ${frames.awaited + 1}`,
      facts.timing_assumed ? "speed assumed" : "",
      frames.speed === 1 ? "" : `speed ×${frames.speed}`,
      whyInexact && `frame numbers may be out, as ${whyInexact}`,
    ];
  }
}
