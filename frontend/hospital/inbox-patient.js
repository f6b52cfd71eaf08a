// Saying whose a study is. The scanner's words only start the search; the nurse chooses.
import { api, ApiError, coalesced } from "../shared/api.js";
import { ask, button, field, fill, h, note, reporting } from "../shared/dom.js";
import { identity } from "../shared/format.js";

/** @typedef {Api<"WaitingStudy">} Study */

/** @param {Study} study */
function tagged({ tagged: { name, identifier, birth_date } }) {
  const [family, ...given] = name.split("=")[0].split("^");
  const day = birth_date.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3");
  const isDay = day !== birth_date && !Number.isNaN(Date.parse(day));
  return { id: "", name: [...given, family].join(" ").trim(), identifier, birth_date: isDay ? day : null };
}

/** @param {Study} study */
export const scannerSays = (study) => identity({ ...tagged(study), name: tagged(study).name || "No name" });

/** @param {Identity} patient @param {(patient: Identity) => unknown} onPick */
const patientRow = (patient, onPick) =>
  h(
    "button",
    { type: "button", class: "pick", "data-key": patient.id, onclick: reporting(() => onPick(patient)) },
    identity(patient),
    h("span", { class: "quiet" }, "Choose ›"),
  );

/** @param {Study} study @param {(patient: Identity) => unknown} onPick */
function newPatientForm(study, onPick) {
  const patientTags = tagged(study);
  const outcome = h("div", { class: "stack", role: "alert" });
  const submit = h("button", { class: "primary" }, "Add this patient");
  /** @param {boolean} not_a_duplicate */
  async function add(not_a_duplicate) {
    if (submit.disabled) return;
    submit.disabled = true;
    try {
      const typed = Object.fromEntries(new FormData(form));
      await onPick(await api("POST", "patients/", { ...typed, service: study.service, not_a_duplicate }));
    } catch (error) {
      /** @type {Identity[]} */ const alike = (error instanceof ApiError && error.body?.duplicates) || [];
      fill(
        outcome,
        note(alike.length ? "warn" : "bad", /** @type {Error} */ (error).message),
        alike.map((patient) => patientRow(patient, onPick)),
        alike.length > 0 && button("It is somebody else: add them", () => add(true)),
      );
    }
    submit.disabled = false;
  }
  const form = h(
    "form",
    { class: "stack", onsubmit: (/** @type {Event} */ event) => (event.preventDefault(), add(false)) },
    field("Full name", h("input", { name: "name", required: true, dir: "auto", value: patientTags.name })),
    field(
      "Date of birth",
      h("input", { name: "birth_date", type: "date", required: true, value: patientTags.birth_date }),
    ),
    field("Record number", h("input", { name: "identifier", value: patientTags.identifier })),
    outcome,
    submit,
  );
  return form;
}

/** @param {Study} study @param {(patient: Identity) => unknown} onPick */
export function patientChooser(study, onPick) {
  const [results, patientTags] = [h("div", { class: "stack", "aria-live": "polite" }), tagged(study)];
  const search = coalesced(async () => {
    const text = input.value.trim();
    try {
      /** @type {Identity[]} */ const found = text ? await api("POST", "patients/search/", { text }) : [];
      const empty = h("p", { class: "empty" }, text ? "Nobody matches." : "Type a name to find them.");
      fill(results, found.length ? found.map((patient) => patientRow(patient, onPick)) : empty);
    } catch (error) {
      fill(results, note("warn", /** @type {Error} */ (error).message));
    }
  });
  const value = patientTags.name || patientTags.identifier;
  const input = h("input", {
    type: "search",
    dir: "auto",
    autocomplete: "off",
    maxLength: 200,
    value,
    oninput: search,
  });
  const add = button("Add a new patient", () => {
    const form = newPatientForm(study, onPick);
    add.replaceWith(form);
    form.querySelector("input")?.focus();
  });
  search();
  return h(
    "section",
    { class: "stack" },
    h("h2", {}, "Whose clips are these?"),
    field("Name or record number", input),
    results,
    add,
  );
}

/** @param {Study} study @param {Identity} patient */
export async function confirmDespiteName(study, patient) {
  const body = h(
    "div",
    { class: "stack", tabIndex: -1, autofocus: true },
    h("div", {}, h("p", { class: "quiet" }, "The scanner says"), scannerSays(study)),
    h("div", {}, h("p", { class: "quiet" }, "You chose"), identity(patient)),
    h("p", {}, "The physician will be warned of this, and these clips will not go to the PACS."),
  );
  return (await ask("The scanner names somebody else", body, "They are this patient’s")) !== null;
}
