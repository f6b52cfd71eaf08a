import { h } from "../shared/dom.js";
import { identity } from "../shared/format.js";

/** The two identifiers, as a link to the patient's page. @param {Identity} patient */
export const patientLink = (patient) =>
  h(
    "a",
    { class: "patient-link", href: `/patients/${patient.id}/`, "data-key": `patient-${patient.id}` },
    identity(patient),
  );
