// Playing a clip in a <video> while its file arrives.
import { firstSegment, fragment } from "./fragments.js";
import { frameAt } from "./frames.js";

const FIRST_FRAMES = 5; // A <video> holds a few before it starts.

/** @param {EventTarget} target @param {string} name */
const nextEvent = (target, name) => new Promise((go) => target.addEventListener(name, go, { once: true }));

/** An iPhone has only the managed kind. @returns {typeof MediaSource | undefined} */
const sourceKind = () => window.MediaSource ?? /** @type {any} */ (window).ManagedMediaSource;

export class Stream {
  /** How many frames the <video> has been given. */ #given = 0;
  /** @type {MediaSource | undefined} */ #source;
  /** @type {SourceBuffer | undefined} */ #buffer;

  /** @param {HTMLVideoElement} video @param {import("./download.js").Download} file @param {ClipIndex} index */
  constructor(video, file, index) {
    this.video = video;
    this.file = file;
    this.index = index;
  }

  /**
   * Resolves to false if this browser cannot take the clip so, or has no room for all of it.
   * If the link fails it rejects, and can be called again. @param {AbortSignal} signal
   */
  async feed(signal) {
    const { file, index } = this;
    const count = index.offsets.length - 1;
    if (!this.#source && !(await this.#open())) return false;
    while (this.#given < count && !signal.aborted) {
      const first = this.#given;
      await file.read(0, index.offsets[first ? first + 1 : Math.min(FIRST_FRAMES, count)], !first);
      const end = frameAt(index.offsets, file.arrived);
      const bytes = await file.read(index.offsets[first], index.offsets[end]);
      if (!(await this.#append(fragment(index, first, end, bytes)))) return false;
      this.#given = end;
    }
    if (this.#source?.readyState === "open") this.#source.endOfStream();
    return true;
  }

  async #open() {
    const [Source, type] = [sourceKind(), `video/mp4; codecs="${this.index.config.codec}"`];
    if (!Source?.isTypeSupported(type)) return false;
    const source = (this.#source = new Source());
    const address = (this.video.src = URL.createObjectURL(source));
    await nextEvent(source, "sourceopen");
    URL.revokeObjectURL(address);
    this.#buffer = source.addSourceBuffer(type);
    return this.#append(firstSegment(this.index));
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  async #append(bytes) {
    const buffer = /** @type {SourceBuffer} */ (this.#buffer);
    try {
      buffer.appendBuffer(bytes);
    } catch {
      return false;
    }
    await nextEvent(buffer, "updateend");
    return this.#source?.readyState === "open";
  }

  /** A browser that is short of memory drops frames, and would then wait for them for ever. */
  get hasLostFrames() {
    const [{ buffered }, { times }] = [this.video, this.index];
    if (!this.#given) return false;
    return buffered.length !== 1 || buffered.start(0) > 0.1 || buffered.end(0) < times[this.#given - 1] - 0.1;
  }
}
