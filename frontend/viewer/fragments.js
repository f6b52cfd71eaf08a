// A stored clip, wrapped again as the fragmented MP4 that Media Source takes (ISO/IEC 14496-12, 8.8).
// The frames' own bytes are not touched.

const TRACK = 1;
const OFFSETS_FROM_FRAGMENT = 0x20000;
const WITH_OFFSET_LENGTHS_SIZES_AND_FLAGS = 0x701;
const [KEY_FRAME, OTHER_FRAME] = [0x2000000, 0x1010000];

/** @param {Uint8Array[]} parts */
function joined(parts) {
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  parts.reduce((at, part) => (bytes.set(part, at), at + part.length), 0);
  return bytes;
}

/** @param {number[]} numbers */
function words(numbers) {
  const view = new DataView(new ArrayBuffer(4 * numbers.length));
  numbers.forEach((number, index) => view.setUint32(4 * index, number));
  return new Uint8Array(view.buffer);
}

/** @param {string} name @param {...Uint8Array} content */
const box = (name, ...content) =>
  joined([
    words([content.reduce((sum, part) => sum + part.length, 8)]),
    new TextEncoder().encode(name),
    ...content,
  ]);

/** The clip's own description, with its tables of frames left empty. @param {ClipIndex} index */
export function firstSegment({ copyOf }) {
  const [track, media] = [["trak"], ["trak", "mdia"]];
  const tables = box(
    "stbl",
    copyOf(...media, "minf", "stbl", "stsd"),
    ...["stts", "stsc", "stco"].map((name) => box(name, words([0, 0]))),
    box("stsz", words([0, 0, 0])),
  );
  const information = box("minf", copyOf(...media, "minf", "vmhd"), copyOf(...media, "minf", "dinf"), tables);
  const description = box("mdia", copyOf(...media, "mdhd"), copyOf(...media, "hdlr"), information);
  const hasFragments = box("mvex", box("trex", words([0, TRACK, 1, 0, 0, 0])));
  return joined([
    box("ftyp", new TextEncoder().encode("iso5"), words([0])),
    box("moov", copyOf("mvhd"), box("trak", copyOf(...track, "tkhd"), description), hasFragments),
  ]);
}

/** @param {ClipIndex} index @param {number} first @param {number} end @param {Uint8Array} bytes of those frames */
export function fragment({ offsets, ticks, keyFrames }, first, end, bytes) {
  const rows = Array.from({ length: end - first }, (_, row) => first + row).flatMap((frame) => [
    ticks[frame + 1] - ticks[frame],
    offsets[frame + 1] - offsets[frame],
    keyFrames.includes(frame) ? KEY_FRAME : OTHER_FRAME,
  ]);
  /** @param {number} framesAt */
  const head = (framesAt) =>
    box(
      "moof",
      box("mfhd", words([0, first + 1])),
      box(
        "traf",
        box("tfhd", words([OFFSETS_FROM_FRAGMENT, TRACK])),
        box("tfdt", words([0, ticks[first]])),
        box("trun", words([WITH_OFFSET_LENGTHS_SIZES_AND_FLAGS, end - first, framesAt, ...rows])),
      ),
    );
  return joined([head(head(0).length + 8), box("mdat", bytes)]);
}
