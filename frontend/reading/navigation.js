// Entering an exam and moving on to the next, which is fetched ahead.
import { beforeDraftFetch, saveDraft } from "../reports/draft.js";
import { coalesced, request } from "../shared/api.js";
import { byId } from "../shared/dom.js";
import { listen } from "../shared/live.js";
import { forgetAllBut, PREFETCH, prefetchVideo, videoFile } from "../viewer/media.js";
import { forgetUnsaved } from "./answers.js";
import { claim, release } from "./claim.js";
import { onNews, refresh, show } from "./fetching.js";
import { dismissNews } from "./news.js";
import { clipsInOrder, room, whenMoving } from "./room.js";
import { flush } from "./saving.js";

const BEFORE_PREFETCH_MS = 2000;
/** @type {Reading | undefined} */ let prefetched;
let stopListening = () => {};
let isLeaving = false;

async function prefetchNext() {
  await whenMoving();
  await Promise.all(clipsInOrder().map(async (clip) => clip.run && (await videoFile(clip)).whole()));
  await new Promise((resolve) => setTimeout(resolve, BEFORE_PREFETCH_MS));
  const id = room.reading?.next_exam;
  if (!id) return;
  /** @type {Reading} */
  const next = await (await request("GET", `/api/exams/${id}/reading/`, undefined, PREFETCH)).json();
  for (const clip of next.clips) if (clip.run && clip.to_read) await prefetchVideo(clip);
  prefetched = next;
}

/** Open the exam that the address names. If her work cannot be saved, she stays, and so does the address. */
export const enter = coalesced(async () => {
  await Promise.all([flush(), saveDraft()]).catch((error) => {
    history.pushState(null, "", `/exams/${room.examId}/`);
    throw error;
  });
  release();
  stopListening();
  forgetUnsaved();
  dismissNews();
  byId("report").inert = true; // Until the next exam shows, it still holds this one's text.
  const examId = location.pathname.split("/")[2];
  Object.assign(room, { examId, selected: "", large: false, compare: false, showSetAside: false });
  if (prefetched?.exam.id === examId) {
    beforeDraftFetch()(prefetched);
    show(prefetched);
  }
  prefetched = undefined;
  await refresh();
  forgetAllBut(room.reading?.clips ?? []);
  stopListening = listen(`exams/${examId}/`, onNews);
  await claim();
  prefetchNext().catch(() => {}); // It is then fetched when it is opened.
});

/** A second press, before the next exam shows, must not pass that exam by. */
export async function nextExam() {
  if (isLeaving) return;
  isLeaving = true;
  try {
    await Promise.all([flush(), saveDraft(), refresh()]);
    if (!room.reading.next_exam) return location.assign("/worklist/");
    history.pushState(null, "", `/exams/${room.reading.next_exam}/`);
    await enter();
    scrollTo(0, 0);
  } finally {
    isLeaving = false;
  }
}
