// Putting a sent exam right. Each correction waits in the outbox, so none needs a signal.
import { ask, button, field, fill, h, note, reporting, toast } from "../shared/dom.js";
import { identity } from "../shared/format.js";
import { clipName, findExam } from "./exam-state.js";
import { abandon, dropClips, queueChange, refile, save, startCorrection } from "./outbox.js";
import { patientBar, reasonField, tables } from "./parts.js";
import { scanTime } from "./scan-time.js";
import { patientSearch } from "./search.js";
import { sendAll } from "./sender.js";
import { ownOutgoing } from "./session.js";
import { bareIdentity } from "./store.js";
import { asTyped, readTyped, vitalsForm } from "./vitals.js";
import { mirrored, rezoned } from "./zones.js";

const WITHDRAW = "withdraw";

/** @param {SentExam} exam */
const whatFollows = (exam) =>
  exam.signed_at
    ? "The report is signed, so this goes to the physician for an addendum."
    : "The physician sees what was changed, and why.";

/** @param {SentExam} exam @param {NewCorrection} changes */
async function queue(exam, changes) {
  await queueChange(exam, { correction: { id: crypto.randomUUID(), ...changes } });
  sendAll();
}

/**
 * @param {SentExam} exam @param {string} title @param {import("./parts.js").Child} body
 * @param {string[]} reasons @param {string} action
 */
async function askReason(exam, title, body, reasons, action) {
  const form = await ask(
    title,
    [body, reasonField("Reason", reasons), h("small", {}, whatFollows(exam))],
    action,
  );
  return form && String(form.get("reason")).trim();
}

/** @param {object} before @param {object} after @returns {Record<string, any>} */
function differences(before, after) {
  const old = new Map(Object.entries(before));
  return Object.fromEntries(Object.entries(after).filter(([name, value]) => value !== old.get(name)));
}

/** @param {string} id @returns {Promise<import("./parts.js").Screen>} */
export async function correctionScreen(id) {
  const exam = /** @type {SentExam} */ (await findExam(id, await ownOutgoing()));
  const draft = await startCorrection(exam);
  const recorded = asTyped(exam);
  const typed = { ...recorded, ...draft.edits };
  const { vitals: oldVitals, symptoms: oldSymptoms, ...oldNotes } = readTyped(recorded).read;
  const problems = h("div", { class: "stack", role: "alert" });
  const onEdit = reporting(() => {
    fill(problems);
    return save({ ...draft, edits: differences(recorded, typed) });
  });
  const time = scanTime(typed, () => Date.parse(exam.scanned_at), onEdit);

  async function submit() {
    const [{ read, errors, warnings }, timed] = [readTyped(typed), time.read()];
    const { vitals, symptoms, ...notes } = read;
    const changes = differences(oldNotes, notes);
    const signs = differences(oldVitals, vitals);
    if (Object.keys(signs).length) changes.vitals = signs;
    const answers = differences(oldSymptoms, symptoms);
    if (Object.keys(answers).length) changes.symptoms = answers;
    if (typed.scanned_at) {
      changes.scanned_at = timed.scanned_at;
      warnings.push(...timed.warnings);
    }
    if (!Object.keys(changes).length) errors.push("Nothing has been changed.");
    fill(
      problems,
      errors.map((text) => note("bad", text)),
    );
    if (errors.length) return;
    const body = warnings.length > 0 && note("warn", `Unusual, so check again: ${warnings.join("; ")}.`);
    const reason = await askReason(
      exam,
      "Why is this corrected?",
      body,
      ["Typing mistake", "Left out"],
      "Send the correction",
    );
    if (!reason) return;
    await save({
      ...draft,
      edits: undefined,
      correction: { id: draft.id, ...changes, reason },
      state: "queued",
    });
    location.replace(`#/exam/${id}`);
    sendAll();
  }

  async function discardEdits() {
    await abandon(draft);
    location.replace(`#/exam/${id}`);
  }

  const element = h(
    "div",
    { class: "stack" },
    patientBar(exam.patient),
    note("info", whatFollows(exam)),
    vitalsForm(typed, () => exam.spo2_scale_2, onEdit).element,
    time.element,
    problems,
    button("Save", submit, "primary wide"),
    button("Discard these changes", discardEdits),
  );
  return { element, editsExam: id };
}

/** @param {SentExam} exam @param {PlacedClip} clip */
export async function moveOrWithdrawClip(exam, clip) {
  const zones = tables().protocols[exam.protocol].zones.filter(({ code }) => code !== clip.zone);
  const select = h(
    "select",
    { required: true },
    h("option", { value: "" }, "Choose…"),
    zones.map(({ code, name }) => h("option", { value: code }, `Move to ${code}, ${name.toLowerCase()}`)),
    h("option", { value: WITHDRAW }, "Withdraw this clip"),
  );
  const reasons = ["Wrong zone", "Another patient’s clip", "Sent twice"];
  const title = `Correct ${clipName(clip, exam.clips)}`;
  const reason = await askReason(
    exam,
    title,
    field("What should happen?", select),
    reasons,
    "Send the correction",
  );
  if (!reason) return;
  const change =
    select.value === WITHDRAW ? { withdraw_clips: [clip.id] } : { zones: { [clip.id]: select.value } };
  await queue(exam, { ...change, reason });
}

/** @param {SentExam} exam */
export async function swapSentSides(exam) {
  const body = h("p", {}, "Every clip, and every zone that you could not scan, moves to the other side.");
  const reason = await askReason(
    exam,
    "Swap left and right?",
    body,
    ["I scanned the left side first"],
    "Swap",
  );
  const zones = Object.fromEntries(exam.clips.map((clip) => [clip.id, mirrored(clip.zone)]));
  if (reason) await queue(exam, { zones, not_scanned: rezoned(exam.not_scanned, mirrored), reason });
}

/** @param {SentExam} exam */
export async function withdrawExam(exam) {
  const outcome = exam.signed_at
    ? "Only a physician can withdraw a signed report. Its plan stands until then."
    : "It will not be read, and its clips that are still on this phone will not be sent.";
  const body = h("p", {}, outcome);
  const reason = await askReason(
    exam,
    "Withdraw this exam?",
    body,
    ["Sent twice", "Sent by mistake"],
    "Withdraw",
  );
  if (!reason) return;
  if (!exam.signed_at) await dropClips(exam.id);
  await queue(exam, { withdraw_exam: true, reason });
}

/** @param {SentExam} exam @param {Identity} [suggested] */
export async function moveExam(exam, suggested) {
  /** @type {Identity | undefined} */ let moveTo;
  const target = h("div");
  /** @param {Identity} patient */
  function choose(patient) {
    moveTo = patient;
    fill(target, h("p", { class: "card" }, identity(patient)));
  }
  if (suggested) choose(suggested);
  else fill(target, patientSearch("Choose", choose, false).element);
  if (!(await ask("Whose exam is this?", target, "Move the exam"))) return;
  if (!moveTo) return toast("No patient was chosen, so nothing has moved.");
  await fileUnder(exam, moveTo);
}

/** Its own patient too, which tells the server that she is sure. @param {SentExam} exam @param {Identity} patient */
export async function fileUnder(exam, patient) {
  await refile(exam, bareIdentity(patient));
  sendAll();
}
