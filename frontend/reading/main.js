// The reading room: loads an exam, keeps it live and claimed, and moves on to the next.
import { api, ApiError, coalesced, request } from "../shared/api.js";
import { button, byId, h, redraw, reporting } from "../shared/dom.js";
import { listen } from "../shared/live.js";
import { drawAlerts } from "./alerts.js";
import { beforeFetch, flush, forgetUnsaved, isUnread } from "./answers.js";
import "./context.js";
import { beforeDraftFetch, saveDraft } from "./draft.js";
import { showHelp } from "./keyboard.js";
import { leaving } from "./keys.js";
import { firstFrame } from "./loop.js";
import { forgetAllBut, PREFETCH, prefetchVideo } from "./media.js";
import { announceChanges, dismissNews } from "./news.js";
import "./opinion.js";
import { clipsInOrder, onChange, room, selectedClip, update } from "./room.js";
import "./signed.js";

const RENEW_MS = 2 * 60 * 1000;
let examId = "";
/** @type {ApiError | undefined} */ let trouble;
/** @type {Reading | undefined} */ let preloaded;
/** What she has had on screen, to tell her what changes. @type {Reading | undefined} */ let lastFetched;
let stopListening = () => {};

/** Once a clip is selected, only the reader selects another. @param {Reading} reading */
function show(reading) {
  room.reading = reading;
  const clips = clipsInOrder();
  const selected = selectedClip() ?? clips.find(isUnread) ?? clips[0];
  byId("report").inert = false;
  update({ selected: selected?.id ?? "", large: room.large && Boolean(selected?.run) });
}

const refresh = coalesced(async () => {
  const [id, caughtUp, takeDraft] = [examId, beforeFetch(), beforeDraftFetch()];
  try {
    const reading = await api("GET", `exams/${id}/reading/`);
    if (id !== examId) return false;
    trouble = undefined;
    caughtUp();
    takeDraft(reading);
    if (lastFetched) announceChanges(lastFetched, reading, room.isSigning);
    show((lastFetched = reading));
    return true;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    trouble = error;
    drawAlerts(trouble, takeOver);
    return false;
  }
});

let lateRefresh = 0;
/** A clip's next stage is in the news itself, so anything that came with it can wait a moment. @param {News} [news] */
function onNews(news) {
  clearTimeout(lateRefresh);
  const busy = room.reading?.clips.filter((clip) => news && clip.id in news.stages);
  if (!news || !busy?.length || news.revision !== room.reading.exam.revision) return refresh();
  for (const clip of busy) Object.assign(clip, { state: "running", stage: news.stages[clip.id] });
  update();
  lateRefresh = setTimeout(refresh, 2000);
}

/** @param {boolean} [take_over] */
const claim = (take_over = false) => api("POST", `exams/${examId}/claim/`, { take_over });
const takeOver = () => claim(true);
const release = () => examId && api("DELETE", `exams/${examId}/claim/`).catch(() => {}); // It also runs out.

async function preloadNext() {
  await firstFrame;
  await new Promise((resolve) => setTimeout(resolve, 2000));
  const id = room.reading?.next_exam;
  if (!id) return;
  /** @type {Reading} */
  const next = await (await request("GET", `/api/exams/${id}/reading/`, undefined, PREFETCH)).json();
  for (const clip of next.clips) if (clip.run && clip.to_read) await prefetchVideo(clip);
  preloaded = next;
}

async function enter() {
  await Promise.all([flush(), saveDraft()]);
  release();
  stopListening();
  forgetUnsaved();
  dismissNews();
  examId = location.pathname.split("/")[2];
  lastFetched = undefined;
  byId("report").inert = true; // Until the next exam shows, it still holds this one's text.
  Object.assign(room, { selected: "", large: false, showSetAside: false });
  if (preloaded?.exam.id === examId) {
    beforeDraftFetch()(preloaded);
    show(preloaded);
  }
  preloaded = undefined;
  await refresh();
  forgetAllBut(room.reading?.clips ?? []);
  stopListening = listen(`exams/${examId}/`, onNews);
  await claim();
  preloadNext().catch(() => {}); // It is then fetched when it is opened.
}

leaving.next = reporting(async () => {
  await Promise.all([flush(), saveDraft(), refresh()]);
  if (!room.reading.next_exam) return location.assign("/worklist/");
  history.pushState(null, "", `/exams/${room.reading.next_exam}/`);
  await enter();
  scrollTo(0, 0);
});

onChange(() => {
  drawAlerts(trouble, takeOver);
  const { previous, next_exam } = room.reading;
  const compare = h(
    "button",
    {
      type: "button",
      "data-key": "compare",
      "aria-pressed": room.compare,
      onclick: () => update({ compare: !room.compare }),
    },
    "Last exam",
  );
  redraw(
    byId("tools"),
    previous && compare,
    button(next_exam ? "Next exam" : "Worklist", leaving.next),
    button("Keys", showHelp),
  );
});

room.refresh = refresh;
addEventListener("popstate", reporting(enter));
addEventListener("pagehide", release);
// Her answers and her draft from another device come with no news of their own.
addEventListener("focus", refresh);
setInterval(() => document.hidden || claim().catch(() => {}), RENEW_MS);
await reporting(enter)();
