// <clip-loop>: a small looping picture of a clip, cut to its beam. It plays only while it can be seen.
import { fill, h } from "../shared/dom.js";
import { roundTheBeam } from "./framing.js";
import { LoopOutlines } from "./loop-outlines.js";
import { videoAddress } from "./media.js";
import { notePlayed } from "./played.js";

const RETRY_MS = 3000;

/** @param {TimeRanges} ranges */
const totalSeconds = (ranges) =>
  Array.from({ length: ranges.length }, (_, at) => ranges.end(at) - ranges.start(at)).reduce(
    (a, b) => a + b,
    0,
  );

/** Fires "played". */
export class ClipLoop extends HTMLElement {
  #video = h("video", { muted: true, loop: true, playsInline: true, "aria-hidden": true, tabIndex: -1 });
  #outlines = new LoopOutlines(this.#video);
  #isInView = false;
  #watcher = new IntersectionObserver((entries) => {
    this.#isInView = entries[entries.length - 1].isIntersecting;
    this.#playIfSeen();
  });

  /** @param {Clip} clip */
  constructor(clip) {
    super();
    this.clip = clip;
    this.#video.ontimeupdate = () => notePlayed(this, clip, totalSeconds(this.#video.played));
    this.#video.onloadeddata = this.#showOutlines; // The picture comes first.
    this.#video.onerror = () => fill(this, "This browser cannot play the clip.");
  }

  /** The same run, whose prediction may have been revealed since. @param {Clip} clip */
  update(clip) {
    if (clip === this.clip) return;
    this.clip = clip;
    this.#showOutlines();
  }

  #showOutlines = () => this.#video.readyState > 0 && this.#outlines.show(this.clip);

  connectedCallback() {
    if (!this.hasChildNodes()) this.#draw();
    this.#watcher.observe(this);
    document.addEventListener("visibilitychange", this.#playIfSeen);
    document.addEventListener("outlines", this.#showOutlines);
    this.#showOutlines();
    this.#load();
  }

  disconnectedCallback() {
    this.#watcher.disconnect();
    document.removeEventListener("visibilitychange", this.#playIfSeen);
    document.removeEventListener("outlines", this.#showOutlines);
    queueMicrotask(() => {
      if (this.isConnected) return; // It was only moved.
      this.#video.removeAttribute("src");
      this.#video.load();
    });
  }

  #draw() {
    const facts = /** @type {Facts} */ (this.clip.facts);
    const { x, y, width, height } = roundTheBeam(facts);
    const evenWidth = facts.size[0] + (facts.size[0] % 2);
    this.#video.style.cssText = `left: ${(-100 * x) / width}%; top: ${(-100 * y) / height}%; width: ${(100 * evenWidth) / width}%`;
    this.className = "loop";
    this.append(
      h("span", { class: "crop", style: `--shape: ${width / height}` }, this.#video, this.#outlines.elements),
    );
  }

  async #load() {
    if (!this.isConnected) return;
    try {
      const address = await videoAddress(this.clip);
      if (this.isConnected && !this.#video.src) this.#video.src = address;
      this.#playIfSeen();
    } catch {
      setTimeout(() => this.#load(), RETRY_MS);
    }
  }

  #playIfSeen = () => {
    if (document.hidden || !this.#isInView) this.#video.pause();
    else if (this.#video.src) this.#video.play().catch(() => {}); // Paused again meanwhile.
  };
}
