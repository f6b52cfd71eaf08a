// The reader's own answers, whether or not the server has them yet.
import { isLocked, room, signedAnswer } from "./room.js";
import { inWords } from "./words.js";

/** @type {Findings} */
const NOTHING = {
  view: "",
  grade: null,
  unreadable: false,
  wrong_zone: false,
  b_line_count: null,
  sliding: null,
  effusion: null,
  consolidation: null,
  lung_point: null,
  effusion_size: "",
  effusion_character: "",
  consolidation_size: "",
  bronchograms: "",
  key_frame: null,
  marks: [],
  heatmap_plausible: null,
  comment: "",
};
/** Changes that the server does not have yet, by clip. @type {Map<string, Findings & {shown: string | null}>} */
export const unsaved = new Map();
/** What this page has saved, which a fetch that began earlier may lack. @type {Map<string, Answer>} */
export const saved = new Map();

/** @param {string} clip */
export function ownAnswer(clip) {
  const fetched = room.reading.answers.find((answer) => answer.clip === clip && answer.first_frame === null);
  return saved.get(clip) ?? fetched;
}

/** Call before a fetch; the result, called after it, drops what that fetch has caught up with. */
export function beforeFetch() {
  const known = [...saved];
  return () => known.forEach(([clip, answer]) => saved.get(clip) === answer && saved.delete(clip));
}

/** Whether she has said something of this clip that nobody has signed. @param {Clip} clip */
export const hasUnsigned = (clip) => unsaved.has(clip.id) || ownAnswer(clip.id)?.is_signed === false;

/** What the page shows: her own answer where she may give one, and otherwise what is signed. @param {Clip} clip @returns {Findings} */
export function findingsOf(clip) {
  const own =
    room.reading.signed && isLocked(clip) ? undefined : (unsaved.get(clip.id) ?? ownAnswer(clip.id));
  const source = /** @type {any} */ (own ?? signedAnswer(clip) ?? NOTHING);
  return /** @type {any} */ (Object.fromEntries(Object.keys(NOTHING).map((key) => [key, source[key]])));
}

/** @param {Clip} clip */
export const isUnread = (clip) =>
  Boolean(clip.run) && clip.to_read && !isLocked(clip) && !inWords(findingsOf(clip));

export const forgetUnsaved = () => unsaved.clear();
