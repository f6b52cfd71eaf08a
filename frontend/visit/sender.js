// Sending. Nothing leaves the outbox until the server has said that it holds it.
import { api, ApiError, coalesced } from "../shared/api.js";
import { trueTime } from "./clock.js";
import { change, discard, isChange } from "./outbox.js";
import { nurse, ownOutgoing, refresh, server } from "./session.js";
import { fileOf } from "./store.js";
import { upload } from "./tus.js";
import { urgency } from "./vitals.js";

const RETRY_MS = 3000;
let retry = 0;

/** The nurse has taken back what was being sent, or the phone has changed hands. */
class Interrupted extends Error {}

export const sendAll = coalesced(async () => {
  clearTimeout(retry);
  try {
    await navigator.locks.request("lusweb-outbox", sendQueued); // Two tabs may be open.
  } catch (error) {
    retry = setTimeout(sendAll, RETRY_MS);
    if (!(error instanceof ApiError || error instanceof Interrupted)) throw error;
  }
});

/** @param {OutboxEntry} entry */
const isWaiting = (entry) => entry.state === "queued" && !entry.problem && entry.user === nurse()?.user;

/** What is queued, but for what follows an exam that has yet to arrive. */
async function ready() {
  const own = await ownOutgoing();
  const absent = own.filter((entry) => !entry.examReceived).map((entry) => entry.exam);
  return own.filter((entry) => isWaiting(entry) && !(entry.examReceived && absent.includes(entry.exam)));
}

/** Also learns who is signed in, and how wrong the phone's clock is. */
async function reachServer() {
  await refresh();
  if (server.link !== "online") throw new ApiError(0, null);
}

async function sendQueued() {
  if (!(await ready()).length) return;
  await reachServer();
  for (;;) {
    await sendAllButClips();
    const [entry] = (await ready()).sort((one, other) => levelOf(other) - levelOf(one));
    if (!entry) return;
    if (!hasOnlyClipsLeft(entry)) continue;
    const clip = entry.clips.find((each) => !each.received && !each.problem);
    await (clip ? sendClip(entry, clip) : finish(entry));
  }
}

/** The sickest patient's clips go first. @param {OutboxEntry} entry */
const levelOf = ({ details }) => (details ? urgency(details) : 0);

/** @param {OutboxEntry} entry */
const hasOnlyClipsLeft = (entry) => entry.examReceived && !isChange(entry);

/** Exams, corrections and messages are small and decide an exam's priority, so they go ahead of any clip. */
async function sendAllButClips() {
  for (;;) {
    const entry = (await ready()).find((each) => !hasOnlyClipsLeft(each));
    if (!entry) return;
    await (entry.examReceived ? sendChange(entry) : sendExam(entry.id));
  }
}

/** @param {string} id */
async function sendExam(id) {
  const entry = await change(id, (stored) => delete stored.isUntried);
  if (!entry?.details || !isWaiting(entry)) return;
  const recorded = entry.recorded ?? { phone: Date.parse(entry.details.scanned_at) };
  const exam = {
    ...entry.details,
    scanned_at: entry.typed.scanned_at ? entry.details.scanned_at : new Date(trueTime(recorded)),
    recorded_by: entry.user,
    new_patient: entry.newPatient,
    scan_order: entry.scanOrder,
  };
  const problem = await refusalOf(entry, async () => {
    const answer = await api("PUT", `exams/${entry.exam}/`, exam);
    if (answer?.exam?.id !== entry.exam) throw new ApiError(0, null);
  });
  await change(id, (stored) => Object.assign(stored, { problem, examReceived: !problem }));
  refresh(); // It is now among her exams, whose changes the app follows.
}

/** @param {OutboxEntry} entry */
function postChange({ exam, moveTo, message, answer, correction }) {
  if (moveTo) return api("POST", `exams/${exam}/move/`, { patient: moveTo.id });
  if (message) return api("POST", `exams/${exam}/conversation/`, message);
  if (answer) return api("POST", `notices/${answer.notice}/acknowledge/`, { reply: answer.reply });
  return api("POST", `exams/${exam}/corrections/`, correction);
}

/** @param {OutboxEntry} entry a change, which the server takes twice as once */
async function sendChange(entry) {
  const problem = await refusalOf(entry, () => postChange(entry));
  await (problem ? change(entry.id, (stored) => (stored.problem = problem)) : finish(entry));
}

/** @param {OutboxEntry} entry */
async function finish(entry) {
  const problem = entry.clips.find((clip) => clip.problem)?.problem;
  if (problem) return change(entry.id, (stored) => (stored.problem = problem));
  await reachServer(); // Her lists must show it before the outbox stops showing it.
  return discard(entry.id, (stored) => isWaiting(stored) && stored.clips.every((clip) => clip.received));
}

/** @param {OutboxEntry} entry @param {OutboxClip} clip */
async function sendClip(entry, clip) {
  /** @param {Partial<OutboxClip>} news */
  async function updateClip(news) {
    /** @param {OutboxEntry} stored */
    const find = (stored) =>
      isWaiting(stored) && stored.clips.find((each) => each.id === clip.id && placeOf(each) === place);
    const stored = await change(entry.id, (each) => Object.assign(find(each) || {}, news));
    if (!stored || !find(stored)) throw new Interrupted();
  }

  // The server fixes an upload's place when it begins, so a clip that she has since moved starts afresh.
  const place = placeOf(clip);
  const id = !clip.upload ? clip.id : clip.upload.place === place ? clip.upload.id : crypto.randomUUID();
  await updateClip({ upload: { id, place } });
  const isZonesRetake = Boolean(entry.retake) && entry.clips.find((each) => each.zone === clip.zone) === clip;
  const metadata = {
    exam: entry.exam,
    clip: id,
    zone: clip.zone,
    ...(clip.replaces ? { replaces: clip.replaces } : { retake: String(isZonesRetake) }),
  };
  const file = await fileOf(clip.id);
  if (!file) return updateClip({ problem: "The phone has lost this file. Pick it again." });
  const problem = await refusalOf(entry, () =>
    upload(file, metadata, (sent) => updateClip({ sent }).then(sendAllButClips)),
  );
  return updateClip(problem ? { problem } : { sent: clip.size, received: true });
}

/** @param {OutboxClip} clip */
const placeOf = (clip) => `${clip.zone} ${clip.replaces ?? ""}`;

/**
 * Why the server will never take this, if it will not. Passing troubles are thrown, to be retried.
 * @param {OutboxEntry} entry @param {() => Promise<unknown>} send
 */
async function refusalOf(entry, send) {
  try {
    await send();
    return undefined;
  } catch (error) {
    if (error instanceof DOMException) return "The phone could not read this file. Pick it again.";
    if (!(error instanceof ApiError)) throw error;
    await reachServer();
    // A 403 may be a token that went stale while she signed in again.
    if (error.isPassing || error.status === 403 || !isWaiting(entry)) throw error;
    return error.message;
  }
}
