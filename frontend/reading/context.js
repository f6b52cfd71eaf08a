// Who the patient is, and why the exam is here.
import { patientLink } from "../care/link.js";
import { changeList } from "../reports/findings.js";
import { api } from "../shared/api.js";
import { badge, byId, checkbox, fill, h, redraw, reporting } from "../shared/dom.js";
import { priorityBadge, when } from "../shared/format.js";
import { room } from "./room.js";

/** A jump to the anchor would add to the history, where each entry is an exam. @param {Event} event */
function showCorrections(event) {
  event.preventDefault();
  byId("corrections").scrollIntoView();
}

/** @param {Correction[]} corrections */
function drawCorrections(corrections) {
  const entries = corrections.map((correction) =>
    h(
      "li",
      {},
      correction.awaits_addendum && badge("warn", "Awaits an addendum"),
      changeList(correction),
      h("small", {}, h("bdi", {}, correction.author), `, ${when(correction.created_at)}`),
    ),
  );
  redraw(
    byId("corrections"),
    entries.length > 0 && [h("h2", {}, "Corrections"), h("ul", { class: "entries" }, entries)],
  );
}

/** @param {Reading} reading */
function drawFacts({ exam, vital_lines, priority, reasons }) {
  redraw(byId("patient"), patientLink(exam.patient));
  redraw(
    byId("reasons"),
    priorityBadge(priority),
    h("span", {}, reasons.join(" · ")),
    exam.signed_at && badge("ok", "✓ Signed"),
    exam.corrections.length > 0 &&
      h(
        "a",
        { href: "#corrections", "data-key": "corrections", onclick: showCorrections },
        "Corrected: see the old values",
      ),
  );
  const onchange = reporting((event) =>
    api("PATCH", `patients/${exam.patient.id}/`, { spo2_scale_2: event.target.checked }),
  );
  /** @param {string} label @param {string} text */
  const line = (label, text) =>
    h(
      "p",
      {},
      h("strong", {}, `${label} `),
      text ? h("bdi", { class: "typed" }, text) : h("span", { class: "quiet" }, "Not recorded"),
    );
  fill(
    byId("facts"),
    line("Indication", exam.indication),
    line("History", exam.history),
    line("Vital signs", vital_lines.join(" · ")),
    exam.symptom_lines.length > 0 && line("Symptoms", exam.symptom_lines.join(" · ")),
    line("Position", room.tables.positions[exam.position]),
    h(
      "small",
      {},
      `${room.tables.protocols[exam.protocol].name}, by ${exam.operator}, ${when(exam.scanned_at)}`,
    ),
    checkbox("Use SpO₂ scale 2 in this patient’s later exams", {
      checked: exam.patient.spo2_scale_2,
      "data-key": "scale-2",
      onchange,
    }),
  );
}

export function drawContext() {
  drawFacts(room.reading);
  drawCorrections(room.reading.exam.corrections);
}
