// Adding a patient, correcting one, and recording consent. With no signal, a new one goes with the exam.
import { api, ApiError } from "../shared/api.js";
import { button, checkbox, field, fill, h, note, reporting, toast } from "../shared/dom.js";
import { localText, now } from "./clock.js";
import { startExam, updatePatient } from "./outbox.js";
import { patientRow } from "./search.js";
import { nurse, ownOutgoing, refresh, server } from "./session.js";

/** @param {string} id or "new" @returns {Promise<import("./parts.js").Screen>} */
export async function patientScreen(id) {
  const entries = (await ownOutgoing()).filter((entry) => entry.patient.id === id && !entry.examReceived);
  const unsent = entries.find((entry) => entry.newPatient)?.newPatient;
  /** @type {NewPatient | undefined} */
  const known = id === "new" ? undefined : (unsent ?? (await api("GET", `patients/${id}/`)));
  const services = known && !unsent ? [] : (nurse()?.services ?? []);
  const shown = id === "new" ? halfTyped() : known;
  const problems = h("div", { class: "stack", role: "alert" });
  /** @param {keyof NewPatient} name @param {object} properties */
  const input = (name, properties) =>
    h("input", { name, value: shown?.[name] ?? "", autocomplete: "off", ...properties });
  /** Back from the exam leads Home, not to this form. @param {Identity} patient @param {NewPatient} [fields] */
  const begin = async (patient, fields) => location.replace(await startExam(patient, fields));

  /** @param {NewPatient} fields */
  async function correct(fields) {
    if (unsent) await updatePatient({ id, ...fields }, fields);
    else await updatePatient(await api("PATCH", `patients/${id}/`, fields));
    refresh();
    toast("Saved.");
    history.back();
  }

  /** @param {NewPatient} fields @param {boolean} not_a_duplicate */
  async function add(fields, not_a_duplicate) {
    const added = server.link === "online" && (await addOnServer({ ...fields, not_a_duplicate }));
    await (added ? begin(added) : begin({ id: crypto.randomUUID(), ...fields }, fields));
    refresh();
  }

  function inForm() {
    const data = new FormData(form);
    const typed = { ...Object.fromEntries(data), research_consent: data.has("research_consent") };
    return /** @type {NewPatient} */ (typed);
  }

  /** @param {boolean} notADuplicate */
  async function submit(notADuplicate) {
    const fields = inForm();
    submitButton.disabled = true;
    try {
      await (known ? correct(fields) : add(fields, notADuplicate));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      /** @type {Patient[]} */ const alike = error.body?.duplicates ?? [];
      fill(
        problems,
        note("warn", error.message),
        alike.map((each) => patientRow(each, "Use", begin)),
        alike.length > 0 && button("This is someone else: add", () => submit(true)),
      );
    } finally {
      submitButton.disabled = false;
    }
  }

  const submitButton = h("button", { class: "primary wide" }, known ? "Save" : "Add and start an exam");
  const options = services.map((each) =>
    h("option", { value: each.id, selected: each.id === shown?.service }, each.name),
  );
  const today = localText(now()).slice(0, 10);
  const form = h(
    "form",
    { class: "stack", onsubmit: reporting((event) => (event.preventDefault(), submit(false))) },
    h("h1", { tabIndex: -1 }, known ? "Patient’s details" : "Add a patient"),
    services.length > 1 && field("Service", h("select", { name: "service" }, options)),
    field("Full name", input("name", { required: true, pattern: ".*\\S.*", maxLength: 200, dir: "auto" })),
    field(
      "Date of birth",
      input("birth_date", { required: true, type: "date", min: "1890-01-01", max: today }),
    ),
    field("Record number, if any", input("identifier", { maxLength: 64 })),
    checkbox("The patient agrees that anonymised clips may be used for research", {
      name: "research_consent",
      checked: shown?.research_consent ?? false,
    }),
    problems,
    submitButton,
    button("Back", () => history.back()),
  );
  if (id === "new") form.oninput = () => history.replaceState({ user: nurse()?.user, typed: inForm() }, "");
  return { element: form };
}

/** It is kept with this step of the history, so a reload finds it and the next "Add patient" does not.
 * @returns {NewPatient | undefined} */
const halfTyped = () => (history.state?.user === nurse()?.user ? history.state?.typed : undefined);

/** @param {object} fields @returns {Promise<Patient | undefined>} nothing if the server cannot be reached */
async function addOnServer(fields) {
  try {
    return await api("POST", "patients/", fields);
  } catch (error) {
    if (error instanceof ApiError && error.isPassing) return undefined;
    throw error;
  }
}
