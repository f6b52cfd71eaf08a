// The reader's own answers: kept here, timed, and saved in order as they change.
import { api, ApiError } from "../shared/api.js";
import { toast } from "../shared/dom.js";
import { inWords, onChange, room, update } from "./room.js";

/** @type {Findings} */
const NOTHING = {
  ...{ view: "", grade: null, unreadable: false, wrong_zone: false, b_line_count: null },
  ...{ sliding: null, effusion: null, consolidation: null, heatmap_plausible: null, comment: "" },
};
const RETRY_MS = 3000;
/** Changes that the server does not have yet, by clip. @type {Map<string, Findings & {shown: string | null}>} */
const unsaved = new Map();
/** What this page has saved, which a fetch that began earlier may lack. @type {Map<string, Answer>} */
const saved = new Map();
/** @type {Map<string, number>} */ const seconds = new Map();
/** @type {Promise<unknown>} */ let queue = Promise.resolve();
let timer = 0;
export const saving = { failed: false, onSaved: () => {} };

let [timed, since] = ["", 0];
function clock() {
  if (timed)
    seconds.set(
      timed,
      (seconds.get(timed) ?? storedAnswer(timed)?.seconds ?? 0) + (performance.now() - since) / 1000,
    );
  [timed, since] = [document.hidden ? "" : room.selected, performance.now()];
}
onChange(clock);
document.addEventListener("visibilitychange", clock);
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

/** @param {string} clip */
export function storedAnswer(clip) {
  const fetched = room.reading.answers.find((answer) => answer.clip === clip && answer.first_frame === null);
  return saved.get(clip) ?? fetched;
}

/** Call before a fetch; the result, called after it, drops what that fetch has caught up with. */
export function beforeFetch() {
  const known = [...saved];
  return () => known.forEach(([clip, answer]) => saved.get(clip) === answer && saved.delete(clip));
}

/** @param {string} clip @returns {Findings} */
export function findingsOf(clip) {
  const source = /** @type {any} */ (unsaved.get(clip) ?? storedAnswer(clip) ?? NOTHING);
  return /** @type {any} */ (Object.fromEntries(Object.keys(NOTHING).map((key) => [key, source[key]])));
}

/** @param {Clip} clip */
export const isAnswered = (clip) => Boolean(inWords(findingsOf(clip.id)));

/** @param {Clip} clip @param {Partial<Findings>} changes @param {number} [delayMs] while typing */
export function answer(clip, changes, delayMs = 0) {
  unsaved.set(clip.id, { ...findingsOf(clip.id), ...changes, shown: clip.prediction?.id ?? null });
  clearTimeout(timer);
  timer = setTimeout(() => flush().catch(() => {}), delayMs);
  update();
}

/** Resolves when the server has every answer. */
export function flush() {
  return (queue = queue.then(send, send));
}

async function send() {
  clock();
  for (const [clip, findings] of [...unsaved]) {
    try {
      saved.set(
        clip,
        await api("POST", `clips/${clip}/answers/`, { ...findings, seconds: seconds.get(clip) ?? 0 }),
      );
    } catch (error) {
      if (!(error instanceof ApiError) || error.isPassing) {
        timer = setTimeout(() => flush().catch(() => {}), RETRY_MS);
        saving.failed = true;
        update();
        throw error;
      }
      toast(`That answer was not saved. ${error.message}`);
    }
    if (unsaved.get(clip) === findings) unsaved.delete(clip);
    saving.failed = false;
    saving.onSaved();
  }
  update();
}
