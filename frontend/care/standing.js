// The top of the patient page: the plan in force, the next scan and the summary.
import { badge, h, note } from "../shared/dom.js";
import { typed, when } from "../shared/format.js";
import { withPhoneLinks } from "../shared/phones.js";
import { dayText, fromToday } from "./days.js";
import { summaryLines } from "./summary.js";

/** @param {PatientRecord} record */
export function planContent({ plan, exams }) {
  if (!plan) return h("p", { class: "quiet" }, "No plan has been signed yet.");
  const isLater = (/** @type {RecordExam} */ exam) =>
    Date.parse(exam.scanned_at) > Date.parse(plan.scanned_at);
  return [
    h("div", { class: "plan" }, plan.urgent && badge("bad", "Urgent"), typed(plan.text)),
    plan.addenda.map((text) => typed(`Addendum by ${text}`)),
    h("small", {}, h("bdi", {}, plan.author), `, ${when(plan.signed_at)}`),
    exams.some((exam) => exam.is_waiting && isLater(exam)) &&
      note("info", "A later exam is waiting to be read, so this plan may soon change."),
  ];
}

/** @param {PatientRecord} record @param {Tables} tables */
export function dueContent({ due, today }, tables) {
  if (!due.length) return h("p", { class: "quiet" }, "No scan is due.");
  return due.map(({ due_on, state, protocol, nurse, note, author }) =>
    h(
      "div",
      {},
      h(
        "p",
        { class: "plan" },
        `${dayText(due_on)}, ${fromToday(due_on, today)} `,
        state === "missed" && badge("bad", "Missed"),
      ),
      note && typed(note),
      h("small", {}, `${tables.protocols[protocol].name} · ${nurse ?? "any nurse"} · ordered by ${author}`),
    ),
  );
}

/** @param {string} text */
const phone = (text) => h("p", { class: "typed", dir: "auto" }, withPhoneLinks(text));

/** @param {PatientRecord} record */
export function summaryContent({ summary }) {
  const rows = summaryLines(summary).map(({ name, label, text }) => [
    h("dt", {}, label),
    h(
      "dd",
      {},
      text ? (name === "phone" ? phone : typed)(text) : h("span", { class: "quiet" }, "Not recorded"),
    ),
  ]);
  return [
    h("dl", { class: "summary" }, rows),
    summary && h("small", {}, h("bdi", {}, summary.author), `, ${when(summary.created_at)}`),
  ];
}
