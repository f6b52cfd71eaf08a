// Fetching the open exam, and again whenever it changes.
import { beforeDraftFetch } from "../reports/draft.js";
import { api, ApiError, coalesced } from "../shared/api.js";
import { beforeFetch, isUnread } from "./answers.js";
import { announceChanges } from "./news.js";
import { clipsInOrder, room, selectedClip, setReading, update } from "./room.js";
import { drawTrouble } from "./trouble.js";

const SOON_MS = 2000;
/** What she has had on screen, to tell her what changes. @type {Reading | undefined} */ let lastFetched;
let timer = 0;

/** Once a clip is selected, only the reader selects another. @param {Reading} reading */
export function show(reading) {
  setReading(reading);
  const clips = clipsInOrder();
  const selected = selectedClip() ?? clips.find(isUnread) ?? clips[0];
  update({ selected: selected?.id ?? "" });
}

/** Resolves to whether it worked. */
export const refresh = coalesced(async () => {
  const [id, caughtUp, takeDraft] = [room.examId, beforeFetch(), beforeDraftFetch()];
  try {
    /** @type {Reading} */ const reading = await api("GET", `exams/${id}/reading/`);
    if (id !== room.examId) return false;
    drawTrouble();
    caughtUp();
    takeDraft(reading);
    if (lastFetched?.exam.id === id) announceChanges(lastFetched, reading, room.isSigning);
    lastFetched = reading;
    show(reading);
    return true;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    drawTrouble(error);
    return false;
  }
});

/** A clip's next stage is in the news itself, so anything that came with it can wait a moment. @param {News} [news] */
export function onNews(news) {
  clearTimeout(timer);
  const busy = room.reading?.clips.filter((clip) => news && clip.id in news.stages);
  if (!news || !busy?.length || news.revision !== room.reading.exam.revision) return refresh();
  for (const clip of busy) Object.assign(clip, { state: "running", stage: news.stages[clip.id] });
  update();
  refreshSoon();
}

export function refreshSoon() {
  clearTimeout(timer);
  timer = setTimeout(refresh, SOON_MS);
}
