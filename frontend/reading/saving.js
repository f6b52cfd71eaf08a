// Timing the reader's answers, and saving them in order as they change.
import { api, ApiError } from "../shared/api.js";
import { toast } from "../shared/dom.js";
import { findingsOf, ownAnswer, saved, unsaved } from "./answers.js";
import { refresh, refreshSoon } from "./fetching.js";
import { isLocked, onChange, room, update } from "./room.js";

const RETRY_MS = 3000;
/** @type {Map<string, number>} */ const seconds = new Map();
/** @type {Promise<unknown>} */ let queue = Promise.resolve();
let timer = 0;
let hasFailed = false;
export const isSavingStuck = () => hasFailed;

let [timed, since] = ["", 0];

/** Add to the time spent on the selected clip. */
function clock() {
  if (timed)
    seconds.set(
      timed,
      (seconds.get(timed) ?? ownAnswer(timed)?.seconds ?? 0) + (performance.now() - since) / 1000,
    );
  [timed, since] = [document.hidden ? "" : room.selected, performance.now()];
}

export function startSaving() {
  onChange(clock);
  document.addEventListener("visibilitychange", clock);
  addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
}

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
      if (room.reading.clips.some((clip) => clip.withheld)) refresh();
      else refreshSoon(); // For the trend and the drafted comparison.
    } catch (error) {
      if (!(error instanceof ApiError) || error.isPassing) {
        flushIn(RETRY_MS);
        hasFailed = true;
        update();
        throw error;
      }
      await refresh();
      if (mustWait()) continue;
      toast(`That answer was not saved. ${error.message}`);
    }
    if (unsaved.get(id) === findings) unsaved.delete(id);
  }
  hasFailed = false;
  update();
}
