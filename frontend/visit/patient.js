// Adding a patient, correcting one, and recording consent.
import { api, ApiError } from "../shared/api.js";
import { button, checkbox, field, fill, h, note, reporting, toast } from "../shared/dom.js";
import { startExam } from "./draft.js";
import { patientRow } from "./search.js";
import { refresh, session } from "./session.js";

/** @param {string} id or "new" @returns {Promise<import("./parts.js").Screen>} */
export async function patientScreen(id) {
  /** @type {Patient | null} */ const known = id === "new" ? null : await api("GET", `patients/${id}/`);
  const services = session.roster?.services ?? [];
  const problems = h("div", { class: "stack", role: "alert" });
  /** @param {keyof Patient} name @param {object} properties */
  const input = (name, properties) =>
    h("input", { name, value: known?.[name] ?? "", autocomplete: "off", ...properties });

  /** @param {boolean} not_a_duplicate */
  async function submit(not_a_duplicate) {
    const data = new FormData(form);
    const fields = { ...Object.fromEntries(data), research_consent: data.has("research_consent") };
    try {
      if (known) await api("PATCH", `patients/${id}/`, fields);
      const added = !known && (await api("POST", "patients/", { ...fields, not_a_duplicate }));
      await refresh();
      if (added) return startExam(added);
      toast("Saved.");
      history.back();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      /** @type {Patient[]} */ const alike = error.body?.duplicates ?? [];
      const anyway = alike.length > 0 && button("This is someone else: add", () => submit(true));
      fill(
        problems,
        note("warn", error.message),
        alike.map((each) => patientRow(each, "Use", startExam)),
        anyway,
      );
    }
  }

  const form = h(
    "form",
    { class: "stack", onsubmit: reporting((event) => (event.preventDefault(), submit(false))) },
    h("h1", { tabIndex: -1 }, known ? "Patient’s details" : "Add a patient"),
    !known &&
      services.length > 1 &&
      field(
        "Service",
        h(
          "select",
          { name: "service" },
          services.map((s) => h("option", { value: s.id }, s.name)),
        ),
      ),
    field("Full name", input("name", { required: true, maxLength: 200, dir: "auto" })),
    field("Date of birth", input("birth_date", { required: true, type: "date" })),
    field("Record number, if any", input("identifier", { maxLength: 64 })),
    checkbox("The patient agrees that anonymised clips may be used for research", {
      name: "research_consent",
      checked: known?.research_consent ?? false,
    }),
    problems,
    h("button", { class: "primary wide" }, known ? "Save" : "Add and start an exam"),
    button("Back", () => history.back()),
  );
  return { element: form };
}
