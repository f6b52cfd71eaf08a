// The rows of Home.
import { excerpt } from "../conversation/excerpts.js";
import { badge, h, reporting } from "../shared/dom.js";
import { identity, when } from "../shared/format.js";
import { daysLate, dueWords } from "./due.js";
import { draftAddress, startExam } from "./outbox.js";
import { withPatientLink } from "./parts.js";

/** @param {OutboxEntry} entry */
export function unsentRow(entry) {
  const href = entry.state === "draft" ? draftAddress(entry) : `#/exam/${entry.exam}`;
  const state = badge(entry.problem ? "bad" : "warn", unsentState(entry));
  const row = h(
    "a",
    { class: "button row", href, "data-key": entry.id },
    identity(entry.patient),
    h("span", { class: "badges" }, state),
  );
  return entry.newPatient ? row : withPatientLink(row, entry.patient);
}

/** @param {OutboxEntry} entry */
function unsentState(entry) {
  if (entry.problem) return "On this phone: not accepted";
  if (entry.edits) return "Correction: not sent";
  if (entry.state === "draft") return entry.examReceived ? "More clips: not sent" : "On this phone: not sent";
  if (entry.message) return "On this phone: a message";
  if (entry.answer) return "On this phone: your answer";
  if (entry.correction || entry.moveTo) return "On this phone: a correction";
  const left = entry.clips.filter((clip) => !clip.received).length;
  return entry.examReceived ? `On this phone: ${left} to send` : "On this phone";
}

/** @param {SentExam} exam */
function sentBadges(exam) {
  if (exam.withdrawn_at) return [badge("info", "Withdrawn")];
  if (exam.signed_at && !exam.is_waiting) return [badge("ok", "✓ Read")];
  return [
    badge("info", exam.signed_at ? "Back with the physician" : "Received"),
    Boolean(exam.news2_level) && badge("bad", "NEWS2 raised"),
    exam.worried && badge("bad", "You are worried"),
    Boolean(exam.needs_a_look) && badge("warn", `${exam.needs_a_look} to check`),
  ];
}

/** @param {SentExam} exam */
export function sentRow(exam) {
  const row = h(
    "a",
    { class: "button row", href: `#/exam/${exam.id}`, "data-key": exam.id },
    h("span", {}, identity(exam.patient), h("small", {}, `Scanned ${when(exam.scanned_at)}`)),
    h("span", { class: "badges" }, sentBadges(exam)),
  );
  return withPatientLink(row, exam.patient);
}

/** @param {DueVisit} visit @param {OutboxEntry[]} outbox */
export function dueRow(visit, outbox) {
  const { id, patient, note, nurse } = visit.order;
  const isBegun = outbox.some((entry) => entry.scanOrder === id);
  const onclick = reporting(async () => (location.hash = await startExam(patient, undefined, visit)));
  const row = h(
    "button",
    { type: "button", class: "row", "data-key": id, onclick },
    h("span", {}, identity(patient), note && h("span", { class: "typed" }, note)),
    h(
      "span",
      { class: "badges" },
      badge(daysLate(visit) > 0 ? "bad" : "info", dueWords(visit)),
      isBegun && badge("warn", "Begun"),
      h("small", {}, nurse ? `For ${nurse}` : "For any nurse"),
    ),
  );
  return withPatientLink(row, patient);
}

/** @param {UnreadMessage} message */
export function messageRow(message) {
  const row = h(
    "a",
    { class: "button row", href: `#/exam/${message.exam}`, "data-key": message.id },
    h("span", {}, identity(message.patient), h("bdi", {}, excerpt(message))),
    h(
      "span",
      { class: "badges" },
      badge("warn", message.is_advice ? "New advice" : "New message"),
      h("small", {}, message.author),
    ),
  );
  return withPatientLink(row, message.patient);
}
