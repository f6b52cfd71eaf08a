// The reader's own answers: kept here, timed, and saved in order as they change.
import { api, ApiError } from "../shared/api.js";
import { toast } from "../shared/dom.js";
import { inWords, isLocked, onChange, room, signedAnswer, update } from "./room.js";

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
  heatmap_plausible: null,
  comment: "",
};
const RETRY_MS = 3000;
/** Changes that the server does not have yet, by clip. @type {Map<string, Findings & {shown: string | null}>} */
const unsaved = new Map();
/** What this page has saved, which a fetch that began earlier may lack. @type {Map<string, Answer>} */
const saved = new Map();
/** @type {Map<string, number>} */ const seconds = new Map();
/** @type {Promise<unknown>} */ let queue = Promise.resolve();
let timer = 0;
export const saving = { failed: false };

let [timed, since] = ["", 0];
function clock() {
  if (timed)
    seconds.set(
      timed,
      (seconds.get(timed) ?? ownAnswer(timed)?.seconds ?? 0) + (performance.now() - since) / 1000,
    );
  [timed, since] = [document.hidden ? "" : room.selected, performance.now()];
}
onChange(clock);
document.addEventListener("visibilitychange", clock);
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

/** @param {string} clip */
function ownAnswer(clip) {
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

/** @param {Clip} clip @param {Partial<Findings>} changes @param {number} [delayMs] while typing */
export function answer(clip, changes, delayMs = 0) {
  unsaved.set(clip.id, { ...findingsOf(clip), ...changes, shown: clip.prediction?.id ?? null });
  flushIn(delayMs);
  update();
}

/** @param {number} delayMs */
function flushIn(delayMs) {
  clearTimeout(timer);
  timer = setTimeout(() => flush().catch(() => {}), delayMs); // The page says so, and tries again.
}

/** Resolves when the server has every answer that it will take. */
export function flush() {
  return (queue = queue.then(send, send));
}

export const forgetUnsaved = () => unsaved.clear();

async function send() {
  clock();
  for (const [id, findings] of [...unsaved]) {
    // If a colleague signs first, what she was typing waits here for her addendum.
    const mustWait = () => room.reading.clips.some((clip) => clip.id === id && isLocked(clip));
    if (mustWait()) continue;
    try {
      saved.set(
        id,
        await api("POST", `clips/${id}/answers/`, { ...findings, seconds: seconds.get(id) ?? 0 }),
      );
      if (room.reading.clips.some((clip) => clip.withheld)) room.refresh();
    } catch (error) {
      if (!(error instanceof ApiError) || error.isPassing) {
        flushIn(RETRY_MS);
        saving.failed = true;
        update();
        throw error;
      }
      await room.refresh();
      if (mustWait()) continue;
      toast(`That answer was not saved. ${error.message}`);
    }
    if (unsaved.get(id) === findings) unsaved.delete(id);
  }
  saving.failed = false;
  update();
}
