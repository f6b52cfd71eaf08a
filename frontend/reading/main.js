// The reading room: loads an exam, keeps it live and claimed, and moves on to the next.
import { api, ApiError, coalesced } from "../shared/api.js";
import { button, byId, fill, h, note, reporting, toast } from "../shared/dom.js";
import { listen } from "../shared/live.js";
import { beforeFetch, flush, isAnswered, saving } from "./answers.js";
import "./context.js";
import { showHelp } from "./keyboard.js";
import { leaving } from "./keys.js";
import { firstFrame } from "./loop.js";
import { forgetAllBut, videoAddress } from "./media.js";
import { forgetUndo } from "./ranges.js";
import { saveDraft, signing } from "./report.js";
import { clipsInOrder, onChange, room, selectedClip, update } from "./room.js";

const RENEW_MS = 2 * 60 * 1000;
let examId = "";
/** @type {ApiError | undefined} */ let trouble;
/** @type {Reading | undefined} */ let preloaded;
let stopListening = () => {};

/** @param {Reading} reading */
function show(reading) {
  room.reading = reading;
  const clips = clipsInOrder();
  const first = clips.find((clip) => clip.run && !isAnswered(clip)) ?? clips[0];
  const selected =
    clips.find((clip) => clip.id === (selectedClip()?.superseded_by ?? room.selected)) ??
    selectedClip() ??
    first;
  update({ selected: selected?.id ?? "", large: room.large && Boolean(selected?.run) });
}

const refresh = coalesced(async () => {
  const [id, caughtUp] = [examId, beforeFetch()];
  try {
    const reading = await api("GET", `exams/${id}/reading/`);
    if (id !== examId) return;
    trouble = undefined;
    caughtUp();
    show(reading);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    trouble = error;
    drawAlerts();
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
const release = () => examId && api("DELETE", `exams/${examId}/claim/`).catch(() => {}); // It also runs out.

async function preloadNext() {
  await firstFrame;
  await new Promise((resolve) => setTimeout(resolve, 2000));
  const id = room.reading?.next_exam;
  if (!id) return;
  const next = /** @type {Reading} */ (await api("GET", `exams/${id}/reading/`));
  for (const clip of next.clips) if (clip.run && !clip.superseded_by) await videoAddress(clip);
  preloaded = next;
}

async function enter() {
  await Promise.all([flush(), saveDraft()]);
  release();
  stopListening();
  forgetUndo();
  examId = location.pathname.split("/")[2];
  Object.assign(room, { selected: "", large: false, showSuperseded: false });
  if (preloaded?.exam.id === examId) show(preloaded);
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

function drawAlerts() {
  const signIn =
    trouble?.status === 401 &&
    h("a", { href: "/login/", target: "_blank" }, " Open sign-in in a new tab; this page keeps your work.");
  const other = room.reading?.other_reader;
  const waiting = room.reading ? room.reading.exam.expected_clips - room.reading.clips.length : 0;
  fill(
    byId("alerts"),
    trouble && note("bad", trouble.message, signIn),
    other &&
      note(
        "warn",
        `${other} is reading this exam. Your answers are kept apart from theirs. `,
        button("Take over", () => claim(true)),
      ),
    waiting > 0 && note("info", `Clips still on the nurse’s phone: ${waiting}.`),
  );
}

onChange(() => {
  drawAlerts();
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
  fill(
    byId("tools"),
    previous && compare,
    button(next_exam ? "Next exam" : "Worklist", leaving.next),
    button("Keys", showHelp),
  );
});

saving.onSaved = () => room.reading.clips.some((clip) => clip.withheld) && void refresh();
signing.refresh = async () => void (await refresh());
signing.onSigned = () => toast("Signed. Shift+N opens the next exam.");
addEventListener("popstate", reporting(enter));
addEventListener("pagehide", release);
setInterval(() => document.hidden || claim().catch(() => {}), RENEW_MS);
await reporting(enter)();
