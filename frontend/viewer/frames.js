// Playing, pausing and seeking, by frame number.
import { coalesced } from "../shared/api.js";

const LONGEST_TICK_S = 0.25; // After a stall, playing goes on from where it was.

/** The last frame that starts by then. Time times rate would miss at a variable rate. @param {number[]} times @param {number} time */
export function frameAt(times, time) {
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (times[middle] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Fires "change", "playing" whenever it starts to move, and "error". */
export class Frames extends EventTarget {
  /** The frame that `still` holds. */ shown = 0;
  /** The frame on screen, or the one that a seek is about to put there. */ target = 0;
  /** Whether `still` holds a frame yet. */ hasPicture = false;
  /** The frame that a seek is waiting to arrive. @type {number | undefined} */ awaited;
  still = document.createElement("canvas");
  speed = 1;
  isDisposed = false;
  /** The length of all the frames that playing has passed, each counted once. */ playedS = 0;
  /** @type {Set<number>} */ #played = new Set();
  /** Stands for one spell of playing. @type {object | undefined} */ #spell;
  #wanted = 0;
  #pictures;

  /** @param {Pick<import("./pictures.js").Pictures, "get" | "dispose"> & {clock?(speed: number): number | undefined, arrival?(frame: number): Promise<unknown> | undefined}} pictures @param {number[]} times @param {number} duration */
  constructor(pictures, times, duration) {
    super();
    this.#pictures = pictures;
    this.times = times;
    this.duration = duration;
  }

  /** @param {number} frame */
  endOf = (frame) => this.times[frame + 1] ?? this.duration;

  get isPlaying() {
    return Boolean(this.#spell);
  }

  async play() {
    this.awaited = undefined;
    const spell = (this.#spell = {});
    await this.#show();
    if (this.#spell === spell) this.dispatchEvent(new Event("playing"));
    let [time, last] = [this.times[this.shown], performance.now()];
    while (await new Promise(requestAnimationFrame).then(() => this.#spell === spell)) {
      const now = performance.now();
      time = (time + Math.min((now - last) / 1000, LONGEST_TICK_S) * this.speed) % this.duration;
      time = this.#pictures.clock?.(this.speed) ?? time;
      last = now;
      const frame = frameAt(this.times, time);
      if (frame === this.shown && this.#played.has(frame)) continue;
      this.#notePlayedUpTo(frame);
      this.#wanted = frame;
      await this.#show();
    }
  }

  /**
   * Pause on this frame, or on the nearest that there is. Until that has arrived, the target is the frame
   * on screen, so that she never marks one that she has not seen. @param {number} frame
   */
  async seek(frame) {
    const wanted = Math.max(0, Math.min(frame, this.times.length - 1));
    const arrival = this.#pictures.arrival?.(wanted);
    this.awaited = arrival && wanted;
    if (arrival) {
      await Promise.allSettled([arrival, this.#pauseOn(this.shown)]);
      if (wanted !== this.awaited) return;
      this.awaited = undefined;
    }
    await this.#pauseOn(wanted);
  }

  /** @param {number} frame */
  #pauseOn(frame) {
    this.#spell = undefined;
    this.target = this.#wanted = frame;
    return this.#show();
  }

  /** @param {number} last */
  #notePlayedUpTo(last) {
    for (let frame = this.shown; ; frame = (frame + 1) % this.times.length) {
      if (!this.#played.has(frame)) this.playedS += this.endOf(frame) - this.times[frame];
      this.#played.add(frame);
      if (frame === last) return;
    }
  }

  #show = coalesced(async () => {
    if (this.isDisposed) return;
    const frame = this.#wanted;
    try {
      const picture = await this.#pictures.get(frame, this.isPlaying);
      if (this.isDisposed) return this.#pictures.dispose();
      const { width, height } = picture;
      if (this.still.width !== width || this.still.height !== height)
        Object.assign(this.still, { width, height });
      this.still.getContext("2d")?.drawImage(picture, 0, 0);
    } catch (error) {
      this.#spell = undefined;
      this.target = this.shown;
      if (!this.isDisposed) this.dispatchEvent(new ErrorEvent("error", { error }));
      return;
    }
    this.shown = frame;
    this.hasPicture = true;
    if (this.isPlaying) this.target = frame;
    this.dispatchEvent(new Event("change"));
  });

  dispose() {
    this.isDisposed = true;
    this.#spell = undefined;
    this.#pictures.dispose();
  }
}
