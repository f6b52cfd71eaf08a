// A clip's pictures where there is no WebCodecs. They are taken from a <video>, which may be a frame or so out.

/** @param {HTMLVideoElement} video @param {string} name */
const nextEvent = (video, name) =>
  new Promise((resolve, reject) => {
    video.addEventListener(name, resolve, { once: true });
    video.onerror = () => reject(new Error("This browser cannot play the clip."));
  });

export class SeekedPictures {
  #video = Object.assign(document.createElement("video"), {
    muted: true,
    loop: true,
    playsInline: true,
    preload: "auto",
  });
  /** @type {ImageBitmap | undefined} */ #picture;
  #loaded = nextEvent(this.#video, "loadeddata");
  #times;

  /** @param {string} address @param {number[]} times */
  constructor(address, times) {
    this.#video.src = address;
    this.#times = times;
  }

  /**
   * Play, and say where the clip stands. Seeking to each frame is too slow to show the lung sliding,
   * and is left for a browser that refuses to play.
   * @param {number} speed
   */
  clock(speed) {
    this.#video.playbackRate = speed;
    if (this.#video.paused) this.#video.play().catch(() => {});
    return this.#video.paused ? undefined : this.#video.currentTime;
  }

  /** The picture lasts until the next call. @param {number} frame @param {boolean} isPlaying */
  async get(frame, isPlaying) {
    await this.#loaded;
    if (!isPlaying) this.#video.pause();
    if (this.#video.paused) {
      const start = this.#times[frame];
      this.#video.currentTime = (start + (this.#times[frame + 1] ?? start + 0.002)) / 2;
      await nextEvent(this.#video, "seeked");
    } else if (this.#video.seeking) await nextEvent(this.#video, "seeked"); // It is going round.
    this.#picture?.close();
    return (this.#picture = await createImageBitmap(this.#video));
  }

  dispose() {
    this.#picture?.close();
    this.#video.removeAttribute("src");
    this.#video.load();
  }
}
