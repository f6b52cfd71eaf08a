// An import's first rows, as they are stored.
import { badge, h } from "../../shared/dom.js";
import { born } from "../../shared/format.js";
import { table } from "../../admin/table.js";

/** @param {string} text */
const typed = (text) => (text ? h("bdi", {}, text) : h("span", { class: "quiet" }, "none"));

/** @param {string} outcome */
const outcomeBadge = (outcome) =>
  badge(outcome === "new" ? "ok" : outcome === "consent withdrawn" ? "warn" : "info", outcome);

/** @param {ImportedLabel} label */
function labelText({ first_frame, last_frame, view, scale, grade }) {
  const scales = /** @type {Record<string, string>} */ ({
    "pleural-line-coverage-v1": `coverage grade ${grade}`,
    "b-lines-present": grade ? "B-lines present" : "no B-lines",
  });
  const own = `${grade} on your own scale “${scale.replace(/^own:/, "")}”`;
  const score = grade === null ? "" : (scales[scale] ?? own);
  const frames = first_frame === null ? "" : `frames ${first_frame + 1} to ${Number(last_frame) + 1}`;
  return [view, score, frames].filter(Boolean).join(", ");
}

/** @param {ImportedClip[]} rows */
const clipsTable = (rows) =>
  table(
    ["File", "Patient", "Zone", "Label", "Research use", "Outcome"],
    rows.map((row) => [
      h("strong", {}, typed(row.file)),
      [typed(row.patient), " ", h("small", {}, `from the ${row.patient_from}`)],
      typed(row.zone),
      typed(row.labels.map(labelText).join("; ")),
      row.research_use ? "Yes" : "No",
      outcomeBadge(row.outcome),
    ]),
  );

/** @param {ImportedPatient[]} rows */
const patientsTable = (rows) =>
  table(
    ["Name", "Date of birth", "Record number", "Research consent", "Outcome"],
    rows.map((row) => [
      [h("strong", {}, typed(row.name)), " ", h("small", {}, `row ${row.row}`)],
      born({ ...row, id: "" }).replace("born ", ""),
      typed(row.identifier),
      row.research_consent ? "Yes" : "No",
      outcomeBadge(row.outcome),
    ]),
  );

/** @param {ImportJob} job */
export function rowsTable(job) {
  /** @type {any[]} */ const rows = job.result.rows ?? [];
  return job.kind === "archive" ? clipsTable(rows) : patientsTable(rows);
}
