// One clip, large. The picture and its heatmap are painted together, from one captured frame.
import { framing, loopingVideo } from "./media.js";

/** The last frame that starts by then. Time times rate would miss at a variable rate. @param {number[]} times @param {number} time */
export function frameAt(times, time) {
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (times[middle] <= time + 0.0003) low = middle;
    else high = middle - 1;
  }
  return low;
}

export const PLAIN_LOOK = { zoom: 1, panX: 0, panY: 0, brightness: 1, contrast: 1, opacity: 0.55, speed: 1 };

export class Player {
  frame = 0;
  look = { ...PLAIN_LOOK };
  /** `strengths` scale each frame's map, which by itself is only relative. @type {(Heatmaps & {strengths?: number[]}) | undefined} */
  heat;
  /** Where steps count from, while a seek is still under way. @type {number | undefined} */ #sought;
  #heatCanvas = document.createElement("canvas");
  #still = document.createElement("canvas");

  /** @param {HTMLCanvasElement} canvas @param {Clip} clip @param {string} address @param {number[]} times @param {() => void} onFrame */
  constructor(canvas, clip, address, times, onFrame) {
    this.canvas = canvas;
    this.facts = /** @type {Facts} */ (clip.facts);
    this.times = times;
    this.video = loopingVideo(clip);
    canvas.before(this.video);
    /** @type {VideoFrameRequestCallback} */
    const onVideoFrame = (_, { mediaTime }) => {
      this.#capture(mediaTime);
      this.paint();
      onFrame();
      this.video.requestVideoFrameCallback(onVideoFrame);
    };
    this.video.requestVideoFrameCallback(onVideoFrame);
    this.video.onplay = this.video.onpause = onFrame;
    this.video.src = address;
    this.toggle();
  }

  /** The video may have moved on since the callback was queued; a VideoFrame knows its own time. @param {number} mediaTime */
  #capture(mediaTime) {
    const captured = "VideoFrame" in window ? new VideoFrame(this.video) : undefined;
    this.frame = frameAt(this.times, captured ? captured.timestamp / 1e6 : mediaTime);
    if (this.#still.width !== this.video.videoWidth || this.#still.height !== this.video.videoHeight) {
      Object.assign(this.#still, { width: this.video.videoWidth, height: this.video.videoHeight });
    }
    this.#still.getContext("2d")?.drawImage(captured ?? this.video, 0, 0);
    captured?.close();
    if (this.frame === this.#sought) this.#sought = undefined;
  }

  toggle() {
    this.#sought = undefined;
    if (this.video.paused)
      this.video.play().catch(() => {}); // Paused again meanwhile.
    else this.seek(this.frame);
  }

  /** @param {number} frame */
  seek(frame) {
    const index = Math.max(0, Math.min(frame, this.times.length - 1));
    this.video.pause();
    this.#sought = index;
    this.video.currentTime = (this.times[index] + this.endOf(index)) / 2;
  }

  /** @param {number} frames */
  step = (frames) => this.seek(this.target + frames);

  /** The frame on screen, or the one that is about to be. */
  get target() {
    return this.#sought ?? this.frame;
  }

  /** @param {number} frame */
  endOf = (frame) => this.times[frame + 1] ?? (this.facts.duration_s || 1);

  paint() {
    const { canvas, look } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
    const view = framing(this.facts);
    const scale = look.zoom * Math.min(width / view.width, height / view.height);
    pen.fillRect(0, 0, width, height);
    pen.save();
    pen.translate(width / 2 + look.panX * devicePixelRatio, height / 2 + look.panY * devicePixelRatio);
    pen.scale(scale, scale);
    pen.translate(-view.x - view.width / 2, -view.y - view.height / 2);
    pen.drawImage(this.#still, 0, 0);
    if (this.heat) this.#paintHeat(pen, this.heat);
    pen.restore();
    canvas.style.filter =
      look.brightness === 1 && look.contrast === 1
        ? ""
        : `brightness(${look.brightness}) contrast(${look.contrast})`;
    canvas.dataset.frame = String(this.frame);
    if (this.video.playbackRate !== look.speed) this.video.playbackRate = look.speed;
  }

  /** @param {CanvasRenderingContext2D} pen @param {Heatmaps & {strengths?: number[]}} heat */
  #paintHeat(pen, { rows, columns, levels, strengths }) {
    const cells = new ImageData(columns, rows);
    for (let cell = 0; cell < rows * columns; cell++) {
      const level = levels[this.frame * rows * columns + cell];
      cells.data.set([255, 40 + 0.75 * level, 20, level], cell * 4);
    }
    Object.assign(this.#heatCanvas, { width: columns, height: rows })
      .getContext("2d")
      ?.putImageData(cells, 0, 0);
    const [left, top, right, bottom] = this.facts.heatmap_box;
    pen.beginPath();
    for (const [x, y] of this.facts.beam) pen.lineTo(x, y);
    pen.clip();
    pen.globalAlpha = this.look.opacity * (strengths?.[this.frame] ?? 1);
    pen.drawImage(this.#heatCanvas, left, top, right - left, bottom - top);
  }

  dispose() {
    this.video.onplay = this.video.onpause = null;
    this.video.removeAttribute("src");
    this.video.load();
    this.video.remove();
  }
}
