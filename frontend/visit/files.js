// From what she picked to the files that an exam can take. The server decides what is a clip.
import { tables } from "./parts.js";

const MOST_BYTES = 2 ** 30;
const MOST_UNPACKED_BYTES = 4 * 2 ** 30;
/** What archivers add, which is left out in silence. */
const ARCHIVER_FILES = /(^|\/)(\.[^/]*|__MACOSX\/.*|DICOMDIR|Thumbs\.db|desktop\.ini)$/i;
const DOCUMENTS = /\.(pdf|txt|csv|json|xml|html?|docx?|xlsx?|zip)$/i;

/** @param {Blob} file */
const isZip = async (file) => ["PK\x03\x04", "PK\x05\x06"].includes(await file.slice(0, 4).text());

/**
 * Zips are unpacked. Each refusal names its file and says why.
 * @param {File[]} picked @param {number} room how many more the exam may have
 */
export async function usableFiles(picked, room) {
  /** @type {File[]} */ const files = [];
  /** @type {string[]} */ const refusals = [];
  /** @param {string} name @param {string} why */
  const refuse = (name, why) => refusals.push(`${name} was not added: ${why}`);

  /** @param {{name: string, size: number}} file @param {() => File | Promise<File>} content */
  async function take({ name, size }, content) {
    if (!size) return refuse(name, "it is empty. Export it again.");
    if (size > MOST_BYTES) return refuse(name, "a file may be up to 1 GB.");
    if (files.length >= room) return refuse(name, `${tables().most_clips} clips can be sent at a time.`);
    return files.push(await content());
  }

  /** @param {File} zip */
  async function takeZip(zip) {
    const { listZip, unpack } = await import("./zip.js");
    const members = (await listZip(zip)).filter(({ name }) => !ARCHIVER_FILES.test(name));
    const clips = members.filter(({ name }) => !DOCUMENTS.test(name));
    if (!clips.length) throw new Error("it is a zip with no clips in it.");
    if (clips.length > room - files.length)
      throw new Error(`it holds ${clips.length} files, and there is room for ${room - files.length}.`);
    if (clips.reduce((sum, { size }) => sum + size, 0) > MOST_UNPACKED_BYTES)
      throw new Error("a zip may unpack to 4 GB at most.");
    for (const member of members) {
      if (!clips.includes(member)) refuse(member.name, "it is not a clip or a picture.");
      else await take(member, () => unpack(zip, member)).catch((error) => refuse(member.name, error.message));
    }
  }

  for (const file of picked) {
    try {
      await ((await isZip(file)) ? takeZip(file) : take(file, () => file));
    } catch (error) {
      refuse(file.name, /** @type {Error} */ (error).message);
    }
  }
  return { files, refusals };
}
