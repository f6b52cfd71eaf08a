// What the nurse does to the outbox. sender.js empties it.
import { timestamp } from "./clock.js";
import { dueVisits, filledIn, hasCome } from "./due.js";
import { changes, nurse, ownOutgoing } from "./session.js";
import { bareIdentity, changeOutgoing, removeOutgoing, saveOutgoing } from "./store.js";

const JUST_SENT = "This has just been sent. You can still correct or withdraw it.";
/** The draft on screen, which is not stored while it is blank. @type {OutboxEntry | undefined} */
let opened;
const announce = () => changes.dispatchEvent(new Event("outbox"));

/** Other tabs hear this key change, and open their copy of a draft afresh before it can overwrite this one. */
export const LAST_EDIT = "lusweb-last-edit";
/** @param {OutboxEntry} entry */
const tellOtherTabs = (entry) => localStorage.setItem(LAST_EDIT, `${entry.exam} ${crypto.randomUUID()}`);

/** @param {OutboxEntry} entry */
const isBlank = (entry) =>
  entry.state === "draft" &&
  !entry.clips.length &&
  !entry.newPatient &&
  !Object.keys(entry.edits ?? {}).length &&
  !Object.values(entry.notScanned).some(Boolean) &&
  Object.entries(entry.typed).every(([name, text]) => (text ?? "") === (entry.prefilled?.[name] ?? ""));

/** A blank draft is removed instead, so that a stray tap leaves nothing behind.
 * @param {OutboxEntry} entry @param {[string, Blob | null][]} [files] */
export async function save(entry, files) {
  await saveOutgoing(entry, files);
  if (isBlank(entry)) await removeOutgoing(entry.id, isBlank);
  tellOtherTabs(entry);
  announce();
}

/** @param {string} id @param {(entry: OutboxEntry) => unknown} edit */
export async function change(id, edit) {
  const entry = await changeOutgoing(id, edit);
  announce();
  return entry;
}

/** @param {string} id @param {(entry: OutboxEntry) => boolean} [isMeant] */
export async function discard(id, isMeant = () => true) {
  if (opened?.id === id) opened = undefined;
  await removeOutgoing(id, isMeant);
  announce();
}

/** With an exam that never arrived go its further clips and corrections. @param {OutboxEntry} entry */
export async function abandon(entry) {
  await discard(entry.id, (stored) => stored.examReceived === entry.examReceived && !isInDoubt(stored));
  const left = (await ownOutgoing()).filter((each) => each.exam === entry.exam);
  if (left.some((each) => each.id === entry.id)) throw new Error(JUST_SENT);
  if (!entry.examReceived) for (const each of left) await discard(each.id);
  tellOtherTabs(entry);
}

/** Of an exam that she withdraws. One that the server may lack still goes, to be withdrawn there.
 * @param {string} exam */
export async function dropClips(exam) {
  for (const entry of (await ownOutgoing()).filter((each) => each.exam === exam && each.clips.length))
    await (entry.examReceived
      ? discard(entry.id)
      : save(
          { ...entry, clips: [] },
          entry.clips.map((clip) => [clip.id, null]),
        ));
}

/** @param {Identity} patient @param {{id: string, protocol?: string}} [exam] @returns {Promise<OutboxEntry>} */
async function newEntry(patient, exam) {
  const user = nurse()?.user;
  if (!user) throw new Error("Sign in first.");
  // Entries go in this order, which must hold even if the phone's clock is put back.
  const earlier = (await ownOutgoing()).map((entry) => Date.parse(entry.startedAt) + 1);
  return {
    id: crypto.randomUUID(),
    user,
    exam: exam?.id ?? crypto.randomUUID(),
    patient: bareIdentity(patient),
    protocol: exam?.protocol ?? "8-zone",
    startedAt: new Date(Math.max(Date.now(), ...earlier)).toISOString(),
    recorded: timestamp(),
    state: "draft",
    examReceived: Boolean(exam),
    typed: {},
    notScanned: {},
    clips: [],
  };
}

/** @param {string} id */
export async function findDraft(id) {
  const unstored = opened?.id === id && opened.user === nurse()?.user && isBlank(opened) ? opened : undefined;
  opened = (await ownOutgoing()).find((entry) => entry.id === id) ?? unstored;
  return opened?.state === "draft" ? opened : undefined;
}

/**
 * The patient's unfinished exam, or else a new one. It is for the scan that she chose, or for one whose day has come.
 * @param {Identity} patient @param {NewPatient} [newPatient] @param {DueVisit} [chosen]
 */
export async function startExam(patient, newPatient, chosen) {
  const due =
    chosen ??
    dueVisits(await ownOutgoing()).find((each) => each.order.patient.id === patient.id && hasCome(each));
  const hers = (await ownOutgoing()).filter((each) => each.patient.id === patient.id && !each.examReceived);
  opened = hers.find((each) => each.state === "draft") ?? {
    ...(await newEntry(patient)),
    ...(due && filledIn(due)),
    newPatient: newPatient ?? hers.find((each) => each.newPatient)?.newPatient,
  };
  if (opened.newPatient) await save(opened);
  return `#/draft/${opened.id}`;
}

/** The unfinished draft of more clips for an exam, or else a new one. @param {SentExam} exam */
export async function startMoreClips(exam) {
  opened = (await draftsOf(exam)).find((each) => !each.edits) ?? (await newEntry(exam.patient, exam));
  return `#/draft/${opened.id}`;
}

/** The unfinished correction of an exam, or else a new one. @param {SentExam} exam */
export const startCorrection = async (exam) =>
  (await draftsOf(exam)).find((each) => each.edits) ?? (await newEntry(exam.patient, exam));

/** @param {SentExam} exam */
const draftsOf = async (exam) =>
  (await ownOutgoing()).filter((each) => each.exam === exam.id && each.state === "draft");

/** Where a draft is filled in. @param {OutboxEntry} entry */
export const draftAddress = (entry) => (entry.edits ? `#/correct/${entry.exam}` : `#/draft/${entry.id}`);

/** Whether it is one small request about an exam, with no clips. @param {OutboxEntry} entry */
export const isChange = (entry) => Boolean(entry.correction || entry.moveTo || entry.message || entry.answer);

/**
 * @param {{id: string, patient: Identity, protocol?: string}} exam
 * @param {Pick<OutboxEntry, "correction" | "moveTo" | "message" | "answer">} fields
 */
export async function queueChange(exam, fields) {
  await save({ ...(await newEntry(exam.patient, exam)), ...fields, state: "queued" });
}

/** An exam that has not left the phone changes patient there. @param {SentExam} exam @param {Identity} patient */
export async function refile(exam, patient) {
  const first = (await ownOutgoing()).find((entry) => entry.exam === exam.id && !entry.examReceived);
  const changed =
    first &&
    (await change(first.id, (entry) => {
      if (entry.examReceived || isInDoubt(entry)) return;
      Object.assign(entry, {
        patient,
        newPatient: undefined,
        details: { ...entry.details, patient: patient.id },
      });
    }));
  if (changed?.patient.id !== patient.id) await queueChange(exam, { moveTo: patient });
}

/** An exam that the server may have, though its answer never came, can only be corrected or withdrawn.
 * @param {OutboxEntry} entry */
export const isInDoubt = (entry) =>
  entry.state === "queued" && !entry.examReceived && !entry.isUntried && !entry.problem;

/** The scan's time follows her work on it, until she has confirmed it by sending. @param {OutboxEntry} entry */
export function noteRecording(entry) {
  if (!entry.details) entry.recorded = timestamp();
}

/** Make a draft again of what has not gone. @param {string} id */
export async function takeBack(id) {
  const result = await change(id, (entry) => {
    if (isInDoubt(entry)) return;
    entry.clips = entry.clips.filter((clip) => !clip.received);
    if (entry.examReceived) Object.assign(entry, { typed: {}, notScanned: {} });
    forgetProblems(entry);
    entry.state = "draft";
  });
  if (result?.state !== "draft") throw new Error(JUST_SENT);
  return `#/draft/${id}`;
}

/** @param {OutboxEntry} entry */
export function forgetProblems(entry) {
  for (const each of [entry, ...entry.clips]) delete each.problem;
}

/** Entries hold a copy of their patient's details. @param {Identity} patient @param {NewPatient} [newPatient] */
export async function updatePatient(patient, newPatient) {
  const details = { patient: bareIdentity(patient), ...(newPatient && { newPatient }) };
  if (opened?.patient.id === patient.id) Object.assign(opened, details);
  for (const entry of await ownOutgoing())
    if (entry.patient.id === patient.id) await change(entry.id, (stored) => Object.assign(stored, details));
}
