// <clip-loop>: a small looping picture of a clip, cut to its beam. It plays only while it can be seen.
import { fill, h } from "../shared/dom.js";
import { arrivalText } from "./download.js";
import { roundTheBeam, shownSize } from "./framing.js";
import { LoopOutlines } from "./loop-outlines.js";
import { indexOf, videoAddress, videoFile } from "./media.js";
import { notePlayed } from "./played.js";
import { Stream } from "./streaming.js";

const RETRY_MS = 3000;
const BYTES_BEFORE_OUTLINES = 2 ** 17; // The picture comes first.

/** @param {TimeRanges} ranges */
const totalSeconds = (ranges) =>
  Array.from({ length: ranges.length }, (_, at) => ranges.end(at) - ranges.start(at)).reduce(
    (a, b) => a + b,
    0,
  );

/** Fires "played". */
export class ClipLoop extends HTMLElement {
  #video = h("video", {
    muted: true,
    playsInline: true,
    disableRemotePlayback: true,
    "aria-hidden": true,
    tabIndex: -1,
  });
  #outlines = new LoopOutlines(this.#video);
  #note = h("small", {}, "Loading…");
  /** Undefined if it plays from the whole file. @type {Stream | undefined} */ #stream;
  /** Stands for one stay on the page. @type {AbortController | undefined} */ #stay;
  #hasWholeFile = false;
  #hasPicture = false;
  #isInView = false;
  #watcher = new IntersectionObserver((entries) => {
    this.#isInView = entries[entries.length - 1].isIntersecting;
    this.#playIfSeen();
  });

  /** @param {Clip} clip */
  constructor(clip) {
    super();
    this.clip = clip;
    this.#video.loop = !clip.facts?.still; // One frame would be sought and decoded without end.
    this.#video.ontimeupdate = () => notePlayed(this, clip, totalSeconds(this.#video.played));
    this.#video.onloadstart = this.#playIfSeen;
    this.#video.onwaiting = () => this.#stream?.hasLostFrames && this.#start(false);
    this.#video.onerror = () =>
      this.#hasWholeFile
        ? fill(this, "This browser cannot play the clip here. Open it large.")
        : this.#start(false);
  }

  /** The same run, whose prediction may have been revealed since. @param {Clip} clip */
  update(clip) {
    if (clip === this.clip) return;
    this.clip = clip;
    this.#showOutlines();
  }

  #showOutlines = () => this.#hasPicture && this.#outlines.show(this.clip);

  connectedCallback() {
    if (!this.hasChildNodes()) this.#draw();
    this.#watcher.observe(this);
    document.addEventListener("visibilitychange", this.#playIfSeen);
    document.addEventListener("outlines", this.#showOutlines);
    this.#showOutlines();
    if (!this.#stay) this.#start(true);
  }

  disconnectedCallback() {
    this.#watcher.disconnect();
    document.removeEventListener("visibilitychange", this.#playIfSeen);
    document.removeEventListener("outlines", this.#showOutlines);
    queueMicrotask(() => {
      if (this.isConnected) return; // It was only moved.
      this.#stay?.abort();
      this.#stay = this.#stream = undefined;
      this.#video.removeAttribute("src");
      this.#video.load();
    });
  }

  #draw() {
    const facts = /** @type {Facts} */ (this.clip.facts);
    const area = roundTheBeam(facts);
    const [{ x, y, width, height, turns }, [across, down]] = [area, shownSize(area)];
    const evenWidth = facts.size[0] + (facts.size[0] % 2);
    this.#video.style.cssText = `left: ${(-100 * x) / width}%; top: ${(-100 * y) / height}%; width: ${(100 * evenWidth) / width}%`;
    const style = `width: ${(100 * width) / across}%; height: ${(100 * height) / down}%; rotate: ${-90 * turns}deg`;
    const turned = h("span", { class: "turned", style }, this.#video, this.#outlines.canvas);
    const notes = h("span", { class: "notes" }, this.#note, this.#outlines.note);
    this.className = "loop";
    this.append(h("span", { class: "crop", style: `--shape: ${across / down}` }, turned), notes);
  }

  /** @param {boolean} whileItArrives */
  async #start(whileItArrives) {
    this.#stay?.abort();
    const { signal } = (this.#stay = new AbortController());
    [this.#stream, this.#hasWholeFile] = [undefined, false];
    while (!signal.aborted) {
      try {
        return await this.#load(whileItArrives, signal);
      } catch {
        if (!this.#video.src) this.#note.textContent = "Not fetched yet: trying again";
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  /** @param {boolean} whileItArrives @param {AbortSignal} signal */
  async #load(whileItArrives, signal) {
    const [file, index] = await Promise.all([videoFile(this.clip), indexOf(this.clip)]);
    if (signal.aborted) return;
    const onProgress = () => {
      this.#note.textContent = arrivalText(file);
      if (this.#hasPicture || file.arrived < Math.min(file.size, BYTES_BEFORE_OUTLINES)) return;
      this.#hasPicture = true;
      this.#showOutlines();
    };
    file.addEventListener("progress", onProgress, { signal });
    onProgress();
    if (whileItArrives) {
      this.#stream ??= new Stream(this.#video, file, index);
      if (!(await this.#stream.feed(signal)) && !signal.aborted) this.#start(false);
      return;
    }
    const address = await videoAddress(this.clip);
    if (!signal.aborted) [this.#video.src, this.#hasWholeFile] = [address, true];
  }

  #playIfSeen = () => {
    if (document.hidden || !this.#isInView) this.#video.pause();
    else if (this.#video.src) this.#video.play().catch(() => {}); // Paused again meanwhile.
  };
}
