// Sending. Nothing leaves the outbox until the server has said that it holds it.
import { api, ApiError, coalesced } from "../shared/api.js";
import { changes, ownOutgoing, refresh, session } from "./session.js";
import { fileOf, removeOutgoing, saveOutgoing } from "./store.js";
import { upload } from "./tus.js";

const RETRY_MS = 3000;
let retry = 0;

/** @param {Outgoing} entry @param {[string, Blob | null][]} [files] */
export async function save(entry, files) {
  await saveOutgoing(entry, files);
  changes.dispatchEvent(new Event("outbox"));
}

/** @param {Outgoing} entry */
export async function discard(entry) {
  await removeOutgoing(entry);
  changes.dispatchEvent(new Event("outbox"));
}

/**
 * A new draft: of an exam, or given one that the server has, of more clips for it.
 * @param {Identity} patient @param {Exam} [exam]
 * @returns {Outgoing}
 */
export function newDraft({ id, name, birth_date }, exam) {
  if (!session.roster) throw new Error("Sign in first.");
  return {
    id: crypto.randomUUID(),
    user: session.roster.user,
    exam: exam?.id ?? crypto.randomUUID(),
    patient: { id, name, birth_date },
    protocol: exam?.protocol ?? "8-zone",
    startedAt: new Date().toISOString(),
    state: "draft",
    examReceived: Boolean(exam),
    retake: Boolean(exam),
    typed: {},
    notScanned: {},
    clips: [],
  };
}

export const sendAll = coalesced(async () => {
  clearTimeout(retry);
  try {
    await navigator.locks.request("lusweb-outbox", sendInTurn); // Two tabs may be open.
  } catch (error) {
    retry = setTimeout(sendAll, RETRY_MS);
    if (!(error instanceof ApiError)) throw error;
    if (error.status !== 409) await refresh();
  }
});

/** @param {Outgoing} entry */
const isWaiting = (entry) => entry.state === "queued" && !entry.problem;

async function sendInTurn() {
  if (!(await ownOutgoing()).some(isWaiting)) return;
  await refresh(); // Somebody else may have signed in on this phone.
  if (session.link !== "online") throw new ApiError(409, null);
  for (let entry; (entry = await sendVitalsFirst());) {
    const clip = entry.clips.find((each) => !each.received && !each.problem);
    if (clip) await sendClip(entry, clip);
    else if (entry.clips.every((each) => each.received)) await discard(entry);
    else await save({ ...entry, problem: entry.clips.find((each) => each.problem)?.problem });
  }
}

/** Send every exam that is waiting ahead of any clip, and return the oldest with work left. */
async function sendVitalsFirst() {
  const waiting = (await ownOutgoing()).filter(isWaiting);
  for (const entry of waiting.filter((each) => !each.examReceived)) {
    entry.problem = await refusalOf(async () => {
      const { exam } = await api("PUT", `exams/${entry.exam}/`, entry.details);
      entry.examReceived = exam.id === entry.exam;
    });
    await save(entry);
    refresh(); // It is now among her exams, whose changes the app follows.
  }
  return waiting.find(isWaiting);
}

/** @param {Outgoing} entry @param {OutgoingClip} clip */
async function sendClip(entry, clip) {
  const file = await fileOf(clip.id);
  // A retake replaces what the zone held, but not the other clips of the same retake.
  const retake = entry.retake && entry.clips.find((each) => each.zone === clip.zone) === clip;
  const metadata = { exam: entry.exam, clip: clip.id, zone: clip.zone, retake: String(retake) };
  clip.problem = !file
    ? "The phone has lost this file. Pick it again."
    : await refusalOf(async () => {
        await upload(file, metadata, async (sent) => {
          clip.sent = sent;
          await save(entry);
          await sendVitalsFirst();
        });
        Object.assign(clip, { sent: clip.size, received: true });
      });
  await save(entry, clip.received ? [[clip.id, null]] : []);
}

/**
 * Why the server will never take this, if it will not. Passing troubles are thrown, to be retried.
 * @param {() => Promise<void>} send
 */
async function refusalOf(send) {
  try {
    await send();
    return undefined;
  } catch (error) {
    if (error instanceof DOMException) return "The phone could not read this file. Pick it again.";
    // A 403 may be a token that went stale while she signed in again.
    if (!(error instanceof ApiError) || error.isPassing || error.status === 403) throw error;
    return error.message;
  }
}
