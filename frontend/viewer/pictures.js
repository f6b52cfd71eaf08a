// A clip's pictures by frame number. They are decoded here because a <video> cannot be trusted to say
// which frame it shows: Firefox's may be several frames out while it plays, and WebKit's after a seek.

/** @param {Promise<ImageBitmap[]>} group */
const release = (group) =>
  group.then(
    (pictures) => pictures.forEach((picture) => picture.close()),
    () => {},
  );

export class Pictures {
  /** The group of frames in use and the one after it, by key frame. @type {Map<number, Promise<ImageBitmap[]>>} */
  #groups = new Map();
  #file;
  #index;

  /** @param {import("./download.js").Download} file @param {ClipIndex} index */
  constructor(file, index) {
    this.#file = file;
    this.#index = index;
  }

  /** @param {number} frame */
  #endOfGroup = (frame) => this.#index.keyFrames.find((first) => first > frame) ?? this.#index.times.length;

  /** Undefined if it is here already. @param {number} frame */
  arrival(frame) {
    const end = this.#index.offsets[this.#endOfGroup(frame)];
    return this.#file.arrived < end ? this.#file.read(0, end, true) : undefined;
  }

  /** The picture lasts until the next call. @param {number} frame @param {boolean} readAhead */
  async get(frame, readAhead) {
    const { keyFrames } = this.#index;
    const place = keyFrames.findLastIndex((first) => first <= frame);
    const [first, next] = [keyFrames[place], keyFrames[place + 1] ?? 0];
    for (const [key, group] of this.#groups) {
      if (key === first || key === next) continue;
      release(group);
      this.#groups.delete(key);
    }
    const pictures = await this.#group(first);
    if (readAhead) this.#group(next).catch(() => {}); // It fails in its own turn.
    return pictures[frame - first];
  }

  /** @param {number} first */
  #group(first) {
    const known = this.#groups.get(first);
    if (known) return known;
    const group = this.#decode(first);
    this.#groups.set(first, group);
    group.catch(() => this.#groups.get(first) === group && this.#groups.delete(first)); // The link may return.
    return group;
  }

  /** @param {number} first a key frame */
  async #decode(first) {
    const [{ config, offsets }, end] = [this.#index, this.#endOfGroup(first)];
    const bytes = await this.#file.read(offsets[first], offsets[end], true);
    /** @type {Promise<ImageBitmap>[]} */ const pictures = [];
    const decoder = new VideoDecoder({
      // A hardware decoder stalls unless it soon gets each frame back.
      output: (frame) => pictures.push(createImageBitmap(frame).finally(() => frame.close())),
      error: () => {}, // `flush` rejects with it.
    });
    decoder.configure(config);
    for (let frame = first; frame < end; frame++) {
      const data = bytes.subarray(offsets[frame] - offsets[first], offsets[frame + 1] - offsets[first]);
      const type = frame === first ? "key" : "delta";
      decoder.decode(new EncodedVideoChunk({ type, timestamp: frame * 1000, data }));
    }
    await decoder.flush();
    decoder.close();
    if (pictures.length !== end - first) throw new Error("Some of its frames were lost.");
    return Promise.all(pictures);
  }

  dispose() {
    this.#groups.forEach(release);
    this.#groups.clear();
  }
}
