// What needs her, then her patients, then what she has sent.
import { badge, fill, h } from "../shared/dom.js";
import { identity, when } from "../shared/format.js";
import { othersUnsent, pinOffer } from "./lock.js";
import { listedNotice, unpinned } from "./notices.js";
import { draftAddress, startExam } from "./outbox.js";
import { page, section } from "./parts.js";
import { patientSearch } from "./search.js";
import { ownLists, ownOutgoing } from "./session.js";

/** @returns {Promise<import("./parts.js").Screen>} */
export async function homeScreen() {
  const [notices, unsent, sent, pin] = [0, 1, 2, 3].map(() => h("div", { class: "stack" }));
  const search = patientSearch(
    "New exam",
    async (patient) => (location.hash = await startExam(patient)),
    true,
  );
  const add = h("a", { class: "button", href: "#/patient/new" }, "Add patient");
  const patients = h(
    "section",
    { class: "stack" },
    h("div", { class: "actions spread" }, h("h2", {}, "Patients"), add),
    search.element,
  );

  async function onOutbox() {
    const [own, others] = await Promise.all([ownOutgoing(), othersUnsent()]);
    fill(unsent, section("Not yet sent", own.map(unsentRow)), others);
    // An exam is not "received" while clips that she has sent are still on the phone.
    const sending = own.filter((entry) => entry.state === "queued" && entry.clips.length);
    const received = ownLists().exams.filter(({ id }) => !sending.some((entry) => entry.exam === id));
    fill(sent, section("Sent in the last week", received.map(sentRow)));
  }

  function onServer() {
    fill(notices, section("From the physician", unpinned(ownLists().notices).map(listedNotice)));
    fill(pin, pinOffer());
    search.update();
    return onOutbox();
  }

  await onServer();
  return { element: page("Visits", notices, unsent, pin, patients, sent), onServer, onOutbox };
}

/** @param {OutboxEntry} entry */
function unsentRow(entry) {
  const href = entry.state === "draft" ? draftAddress(entry) : `#/exam/${entry.exam}`;
  const state = badge(entry.problem ? "bad" : "warn", unsentState(entry));
  return h("a", { class: "button row", href, "data-key": entry.id }, identity(entry.patient), state);
}

/** @param {OutboxEntry} entry */
function unsentState(entry) {
  if (entry.problem) return "On this phone: not accepted";
  if (entry.edits) return "Correction: not sent";
  if (entry.state === "draft") return entry.examReceived ? "More clips: not sent" : "On this phone: not sent";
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
    Boolean(exam.needs_a_look) && badge("warn", `${exam.needs_a_look} to check`),
  ];
}

/** @param {SentExam} exam */
const sentRow = (exam) =>
  h(
    "a",
    { class: "button row", href: `#/exam/${exam.id}`, "data-key": exam.id },
    h("span", {}, identity(exam.patient), h("small", {}, `Scanned ${when(exam.scanned_at)}`)),
    h("span", { class: "badges" }, sentBadges(exam)),
  );
