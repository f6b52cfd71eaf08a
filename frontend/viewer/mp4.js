// The index of an anonymised clip. It reads only what inference/media/encode.py writes: one H.264 track,
// whose index comes before its frames, which lie end to end in the order in which they are shown.

const HEADER = 8;
const TABLES = ["trak", "mdia", "minf", "stbl"];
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

/** @param {DataView} table of runs of frames that last equally long */
function ticksOf(table) {
  const ticks = [0];
  for (let at = 8; at < 8 + 8 * table.getUint32(4); at += 8)
    for (let left = table.getUint32(at); left; left--)
      ticks.push(ticks[ticks.length - 1] + table.getUint32(at + 4));
  return ticks;
}

/** @param {import("./download.js").Download} file @returns {Promise<ClipIndex>} */
export async function readIndex(file) {
  /** @param {number} start @param {number} length */
  async function read(start, length) {
    const { buffer, byteOffset, byteLength } = await file.read(start, start + length, true);
    return new DataView(buffer, byteOffset, byteLength);
  }
  const indexStart = (await read(0, 4)).getUint32(0);
  const index = await read(indexStart, (await read(indexStart, 4)).getUint32(0));
  /** @param {string[]} path */
  function needed(...path) {
    const content = box(index, ["moov", ...path]);
    if (!content) throw new Error("Its file is damaged.");
    return content;
  }
  /** @param {string[]} path */
  function copyOf(...path) {
    const [{ buffer, byteOffset, byteLength }, name] = [needed(...path), path[path.length - 1]];
    const skipped = HEADER + (PREAMBLE[name] ?? 0);
    return new Uint8Array(buffer, byteOffset - skipped, byteLength + skipped);
  }
  const [description, sizes] = [needed(...TABLES, "stsd", "avc1", "avcC"), needed(...TABLES, "stsz")];

  const [commonSize, count] = [sizes.getUint32(4), sizes.getUint32(8)];
  const offsets = [needed(...TABLES, "stco").getUint32(8)];
  for (const size of commonSize ? Array(count).fill(commonSize) : numbers(sizes, 8))
    offsets.push(offsets[offsets.length - 1] + size);
  const listed = box(index, ["moov", ...TABLES, "stss"]); // Left out when every frame is a key frame.
  const keyFrames = listed ? numbers(listed, 4).map((number) => number - 1) : [...Array(count).keys()];
  const [ticks, ticksASecond] = [
    ticksOf(needed(...TABLES, "stts")),
    needed("trak", "mdia", "mdhd").getUint32(12),
  ];
  const times = ticks.slice(0, -1).map((tick) => tick / ticksASecond);
  const profileAndLevel = (description.getUint32(0) & 0xffffff).toString(16).padStart(6, "0");
  return {
    config: { codec: `avc1.${profileAndLevel}`, description },
    offsets,
    keyFrames,
    ticks,
    times,
    copyOf,
  };
}
