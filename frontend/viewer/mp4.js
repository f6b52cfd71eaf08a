// The index of an anonymised clip. It reads only what inference/media/encode.py writes: one H.264 track,
// whose index comes before its frames, which lie end to end in the order in which they are shown.

const HEADER = 8;
/** Bytes between a box's header and the boxes inside it. @type {Record<string, number>} */
const PREAMBLE = { stsd: 8, avc1: 78 };

/** @param {DataView} parent @param {string[]} path @returns {DataView | undefined} that box's content */
function box(parent, [name, ...deeper]) {
  for (let at = 0; at + HEADER <= parent.byteLength; at += Math.max(parent.getUint32(at), HEADER)) {
    const start = parent.byteOffset + at;
    if (new TextDecoder().decode(new Uint8Array(parent.buffer, start + 4, 4)) !== name) continue;
    const skipped = HEADER + (PREAMBLE[name] ?? 0);
    const content = new DataView(parent.buffer, start + skipped, parent.getUint32(at) - skipped);
    return deeper.length ? box(content, deeper) : content;
  }
}

/** A count, and then that many numbers. @param {DataView} table @param {number} at */
const numbers = (table, at) =>
  Array.from({ length: table.getUint32(at) }, (_, index) => table.getUint32(at + 4 + 4 * index));

/**
 * `offsets` has each frame's first byte, and then the end of the last.
 * @param {Blob} file @returns {Promise<{config: VideoDecoderConfig, offsets: number[], keyFrames: number[]}>}
 */
export async function readIndex(file) {
  /** @param {number} start @param {number} length */
  const read = async (start, length) => new DataView(await file.slice(start, start + length).arrayBuffer());
  const indexStart = (await read(0, 4)).getUint32(0);
  const index = await read(indexStart, (await read(indexStart, 4)).getUint32(0));
  /** @param {string[]} path */
  const table = (...path) => box(index, ["moov", "trak", "mdia", "minf", "stbl", ...path]);
  const [description, sizes, chunks] = [table("stsd", "avc1", "avcC"), table("stsz"), table("stco")];
  if (!description || !sizes || !chunks) throw new Error("Its file is damaged.");

  const [commonSize, count] = [sizes.getUint32(4), sizes.getUint32(8)];
  const offsets = [chunks.getUint32(8)];
  for (const size of commonSize ? Array(count).fill(commonSize) : numbers(sizes, 8))
    offsets.push(offsets[offsets.length - 1] + size);
  const listed = table("stss"); // Left out when every frame is a key frame.
  const keyFrames = listed ? numbers(listed, 4).map((number) => number - 1) : [...Array(count).keys()];
  const profileAndLevel = (description.getUint32(0) & 0xffffff).toString(16).padStart(6, "0");
  return { config: { codec: `avc1.${profileAndLevel}`, description }, offsets, keyFrames };
}
