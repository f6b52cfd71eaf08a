// Reading a zip, as scanners' clouds make them: stored or deflated, with or without Zip64.
// The offsets are those of PKWARE's APPNOTE, section 4.3.

const END = 0x06054b50;
const ZIP64_LOCATOR = 0x07064b50;
const LISTED = 0x02014b50;
const END_BYTES = 22;
const LOCATOR_BYTES = 20;
const MOST_COMMENT_BYTES = 0xffff;
const IN_ZIP64 = 0xffffffff;
const STORED = 0;
const DEFLATED = 8;
const MOST_LISTING_BYTES = 2 ** 20;
const DAMAGED = "it is damaged or incomplete. Download it again.";

/**
 * @typedef {{name: string, size: number, lastModified: number}} Listed
 * @typedef {Listed & {packedSize: number, offset: number, method: number, crc: number, isLocked: boolean}} Member
 */

/** @param {Blob} zip @param {number} start @param {number} length */
const viewOf = async (zip, start, length) =>
  new DataView(await zip.slice(start, start + length).arrayBuffer());

/** @param {DataView} view @param {number} at */
const uint64 = (view, at) => Number(view.getBigUint64(at, true));

/** Its files, not yet unpacked. @param {Blob} zip @returns {Promise<Member[]>} */
export async function listZip(zip) {
  try {
    const { start, length, count } = await findListing(zip);
    if (length > MOST_LISTING_BYTES) throw new Error("it holds too many files.");
    const members = readListing(await viewOf(zip, start, length));
    if (members.length !== count) throw new Error(DAMAGED);
    return members.filter((member) => !member.name.endsWith("/"));
  } catch (error) {
    throw error instanceof RangeError ? new Error(DAMAGED) : error;
  }
}

/** @param {Blob} zip */
async function findListing(zip) {
  const longest = LOCATOR_BYTES + END_BYTES + MOST_COMMENT_BYTES;
  const tail = await viewOf(zip, Math.max(zip.size - longest, 0), longest);
  let end = tail.byteLength - END_BYTES;
  while (tail.getUint32(end, true) !== END) end--;
  const locator = end - LOCATOR_BYTES;
  if (locator < 0 || tail.getUint32(locator, true) !== ZIP64_LOCATOR)
    return {
      count: tail.getUint16(end + 10, true),
      length: tail.getUint32(end + 12, true),
      start: tail.getUint32(end + 16, true),
    };
  const end64 = await viewOf(zip, uint64(tail, locator + 8), 56);
  return { count: uint64(end64, 32), length: uint64(end64, 40), start: uint64(end64, 48) };
}

/** @param {DataView} view */
function readListing(view) {
  const members = [];
  for (let at = 0; at < view.byteLength;) {
    if (view.getUint32(at, true) !== LISTED) throw new Error(DAMAGED);
    const extra = at + 46 + view.getUint16(at + 28, true);
    const comment = extra + view.getUint16(at + 30, true);
    const wide = zip64Numbers(view, extra, comment);
    const [size, packedSize, offset] = [24, 20, 42]
      .map((field) => view.getUint32(at + field, true))
      .map((number) => (number === IN_ZIP64 ? (wide.shift() ?? number) : number));
    members.push({
      name: new TextDecoder().decode(view.buffer.slice(at + 46, extra)).replaceAll("\\", "/"),
      isLocked: Boolean(view.getUint16(at + 8, true) & 1),
      method: view.getUint16(at + 10, true),
      lastModified: dosTime(view.getUint16(at + 14, true), view.getUint16(at + 12, true)),
      crc: view.getUint32(at + 16, true),
      size,
      packedSize,
      offset,
    });
    at = comment + view.getUint16(at + 32, true);
  }
  return members;
}

/** @param {DataView} view @param {number} start of the extra fields @param {number} end */
function zip64Numbers(view, start, end) {
  for (let at = start; at + 4 <= end; at += 4 + view.getUint16(at + 2, true)) {
    if (view.getUint16(at, true) !== 1) continue;
    const length = Math.floor(view.getUint16(at + 2, true) / 8);
    return Array.from({ length }, (_, index) => uint64(view, at + 4 + 8 * index));
  }
  return [];
}

/** @param {number} date @param {number} time */
const dosTime = (date, time) =>
  new Date(
    1980 + (date >> 9),
    ((date >> 5) & 15) - 1,
    date & 31,
    time >> 11,
    (time >> 5) & 63,
    2 * (time & 31),
  ).getTime();

/** Never gives more bytes than the listing says, nor any that fail its checksum. @param {Blob} zip @param {Member} member */
export async function unpack(zip, member) {
  if (member.isLocked) throw new Error("it needs a password. Unpack it with the phone’s Files app.");
  if (![STORED, DEFLATED].includes(member.method))
    throw new Error("it is packed in an unusual way. Unpack it with the phone’s Files app.");
  const table = crcTable();
  const parts = [];
  let size = 0;
  let crc = -1;
  try {
    const header = await viewOf(zip, member.offset, 30);
    const start = member.offset + 30 + header.getUint16(26, true) + header.getUint16(28, true);
    const packed = zip.slice(start, start + member.packedSize).stream();
    const reader = (
      member.method === STORED ? packed : packed.pipeThrough(new DecompressionStream("deflate-raw"))
    ).getReader();
    for (let part = await reader.read(); !part.done && size <= member.size; part = await reader.read()) {
      const bytes = part.value;
      for (let index = 0; index < bytes.length; index++)
        crc = table[(crc ^ bytes[index]) & 255] ^ (crc >>> 8);
      size += bytes.length;
      parts.push(new Blob([bytes]));
    }
  } catch {
    throw new Error(DAMAGED);
  }
  if (size !== member.size || ~crc >>> 0 !== member.crc) throw new Error(DAMAGED);
  return new File(parts, member.name, { lastModified: member.lastModified });
}

const crcTable = () =>
  Int32Array.from({ length: 256 }, (_, value) => {
    for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
    return value;
  });
