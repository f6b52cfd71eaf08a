// A clip's pictures where there is no WebCodecs. A <video> is sought to each, which may miss by a frame or so.

/** @param {HTMLVideoElement} video @param {string} name */
const nextEvent = (video, name) =>
  new Promise((resolve, reject) => {
    video.addEventListener(name, resolve, { once: true });
    video.onerror = () => reject(new Error("This browser cannot play the clip."));
  });

export class SeekedPictures {
  #video = Object.assign(document.createElement("video"), { muted: true, preload: "auto" });
  /** @type {ImageBitmap | undefined} */ #picture;
  #loaded = nextEvent(this.#video, "loadeddata");
  #times;

  /** @param {string} address @param {number[]} times */
  constructor(address, times) {
    this.#video.src = address;
    this.#times = times;
  }

  /** The picture lasts until the next call. @param {number} frame */
  async get(frame) {
    await this.#loaded;
    const start = this.#times[frame];
    this.#video.currentTime = (start + (this.#times[frame + 1] ?? start + 0.002)) / 2;
    await nextEvent(this.#video, "seeked");
    this.#picture?.close();
    return (this.#picture = await createImageBitmap(this.#video));
  }

  dispose() {
    this.#picture?.close();
    this.#video.removeAttribute("src");
    this.#video.load();
  }
}
