// Every exam, with what was signed of it. Only one plan is ever shown as being in force.
import { badge, h, note } from "../shared/dom.js";
import { typed, when } from "../shared/format.js";

/** @param {string} label @param {string} text */
const part = (label, text) => text && h("div", {}, h("small", {}, label), typed(text));

/** @param {Api<"UrgentFinding">} finding @param {string} [heading] */
export const urgentNote = ({ author, created_at, text }, heading = "Urgent finding") =>
  note("bad", h("strong", {}, heading), " ", h("small", {}, `${author}, ${when(created_at)}`), typed(text));

/** @param {RecordExam} exam */
function stateBadge({ withdrawn_at, report, is_waiting }) {
  if (withdrawn_at) return badge("warn", "Withdrawn");
  if (!report) return badge("info", "Waiting to be read");
  return is_waiting ? badge("warn", "Signed, with more to read") : badge("ok", "✓ Signed");
}

/** @param {Api<"RecordReport">} report @param {PatientRecord["plan"]} plan */
const signed = (report, plan) => [
  part("Impression", report.impression),
  part("Comparison", report.comparison),
  part(plan?.report === report.id ? "Plan, in force" : "Plan, superseded: do not follow it", report.plan),
  report.addenda.map((text) => part("Addendum", text)),
  h("small", {}, `${report.total} Signed by ${report.signer}, ${when(report.signed_at)}.`),
];

/** @param {string} report @param {string} label */
const pdfLink = (report, label) => h("a", { class: "button", href: `/api/reports/${report}/pdf/` }, label);

/**
 * @param {RecordExam} exam @param {PatientRecord["plan"]} plan @param {Tables} tables
 * @param {string} address where this user sees its clips
 */
export function examEntry(exam, plan, tables, address) {
  const { report } = exam;
  const how = [tables.protocols[exam.protocol].name, tables.positions[exam.position], exam.news2];
  return h(
    "details",
    { class: "card exam", "data-exam": exam.id },
    h(
      "summary",
      { "data-key": exam.id },
      h("strong", {}, when(exam.scanned_at)),
      " ",
      stateBadge(exam),
      " ",
      (report?.urgent || exam.urgent_findings.length > 0) && badge("bad", "Urgent"),
      h("bdi", { class: "gist quiet" }, report?.impression || exam.indication),
    ),
    h(
      "div",
      { class: "stack" },
      exam.urgent_findings.map((finding) => urgentNote(finding)),
      report && signed(report, plan),
      part("Indication", exam.indication),
      part("Symptoms", exam.symptom_lines.join(" · ")),
      h("small", {}, `Scanned by ${exam.operator} · ${how.filter(Boolean).join(" · ")}`),
      h(
        "div",
        { class: "actions" },
        h("a", { class: "button", href: address }, "Open the exam"),
        report && pdfLink(report.id, "Report (PDF)"),
        exam.withdrawn_reports.map((id) => pdfLink(id, "Withdrawn report (PDF)")),
      ),
    ),
  );
}
