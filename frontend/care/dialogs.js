// What the team changes on the patient page. A dialog stays open, with its text, until that is saved.
import { api, ApiError } from "../shared/api.js";
import { button, embedded, field, fill, h, note } from "../shared/dom.js";
import { identity } from "../shared/format.js";
import { dayText } from "./days.js";
import { SUMMARY_FIELDS, summaryChanges } from "./summary.js";

/**
 * @param {string} title @param {Identity} patient @param {import("../shared/dom.js").Child} body
 * @param {string} action @param {(form: FormData) => Promise<unknown>} save
 */
function askAndSave(title, patient, body, action, save) {
  const [trouble, confirm] = [h("div", { role: "alert" }), h("button", { class: "primary" }, action)];
  const cancel = button("Cancel", () => dialog.close());
  const actions = h("div", { class: "actions" }, confirm, cancel);
  const form = h("form", { class: "stack" }, h("h2", {}, title), identity(patient), body, trouble, actions);
  const dialog = h("dialog", { "aria-label": title }, form);
  form.oninput = () => (onbeforeunload = (event) => event.preventDefault());
  form.onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await save(new FormData(form));
      dialog.close();
    } catch (error) {
      fill(trouble, note("bad", h("p", { class: "typed" }, /** @type {Error} */ (error).message)));
      actions.scrollIntoView({ block: "nearest" });
    }
    confirm.disabled = false;
  };
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      onbeforeunload = null;
      resolve(dialog.remove());
    };
  });
}

/** It is kept with this step of the history, so a reload finds it.
 * @returns {{summary: PatientRecord["summary"], typed: Record<string, string>} | undefined} */
const halfTyped = () => (history.state?.user === embedded("signed-in") ? history.state : undefined);

/** Only what she changed is sent, so a colleague's edit of another field survives hers. @param {PatientRecord} record */
export async function editSummary({ patient, summary: latest }) {
  const { summary, typed } = halfTyped() ?? { summary: latest, typed: {} };
  const path = `patients/${patient.id}/`;
  const inputs = SUMMARY_FIELDS.map(({ name, label, most, rows }) => {
    const isWeight = name === "dry_weight_kg";
    const shared = { name, maxLength: most, defaultValue: String(summary?.[name] ?? ""), dir: "auto" };
    const input = rows
      ? h("textarea", { ...shared, rows })
      : h("input", { ...shared, inputMode: isWeight ? "decimal" : "tel", autocomplete: "off" });
    input.value = typed[name] ?? input.defaultValue;
    input.oninput = () => {
      typed[name] = input.value;
      history.replaceState({ user: embedded("signed-in"), summary, typed }, "");
    };
    return { input, isWeight, element: field(isWeight ? `${label} (kg)` : label, input) };
  });
  let seen = summary;
  async function save() {
    const changes = inputs
      .filter(({ input }) => input.value !== input.defaultValue)
      .map(({ input, isWeight }) => [input.name, isWeight ? input.value.trim() || null : input.value]);
    if (!changes.length) return;
    try {
      await api("PUT", `${path}summary/`, { ...Object.fromEntries(changes), version: seen?.version ?? 0 });
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      /** @type {Summary} */ const newer = (await api("GET", `${path}record/`)).summary;
      const lines = summaryChanges(seen, newer).map(({ label, text }) => `${label}: ${text || "removed"}`);
      seen = newer;
      const advice = "Yours is not saved yet. Save again, and the fields that you changed replace theirs.";
      throw new Error([`${newer.author} has just changed this summary.`, ...lines, advice].join("\n"));
    }
  }
  const fields = inputs.map(({ element }) => element);
  await askAndSave("Standing summary", patient, fields, "Save", save);
  history.replaceState(null, "");
}

/** @param {string} name @param {[string, string][]} options values and labels @param {string} [chosen] */
const select = (name, options, chosen) =>
  h(
    "select",
    { name },
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/** @param {PatientRecord} record @param {Tables} tables @param {PatientSetting["nurses"]} nurses */
export function orderScan({ patient, today, due: allDue, exams }, tables, nurses) {
  const [due] = allDue;
  const day = { type: "date", name: "due_on", required: true, min: today };
  /** @type {[string, string][]} */ const people = nurses.map(({ id, name }) => [String(id), name]);
  /** @type {[string, string][]} */ const protocols = Object.values(tables.protocols).map((each) => [
    each.code,
    each.name,
  ]);
  const hers = people.find(([, name]) => name === due?.nurse)?.[0];
  const body = [
    field("Day", h("input", { ...day, value: due && due.due_on > today ? due.due_on : today })),
    field("Protocol", select("protocol", protocols, due?.protocol ?? exams[0]?.protocol)),
    field("Nurse", select("nurse", [["", "Any nurse"], ...people], hers)),
    field("Note for the nurse", h("input", { name: "note", maxLength: 300, value: due?.note ?? "" })),
  ];
  return askAndSave("Next scan", patient, body, "Order", (form) =>
    api("PUT", `patients/${patient.id}/next-scan/`, {
      ...Object.fromEntries(form),
      nurse: form.get("nurse") || null,
      replaces: allDue.map((order) => order.id),
    }),
  );
}

const reason = () => field("Reason", h("input", { name: "reason", required: true, maxLength: 300 }));

/** @param {ScanOrder[]} due */
const endsScans = (due) =>
  due.map((order) => note("warn", `The scan due on ${dayText(order.due_on)} will be cancelled.`));

/** @param {PatientRecord} record */
export const cancelScan = ({ patient, due }) =>
  askAndSave("No further scan", patient, [endsScans(due), reason()], "Cancel the scan", (form) =>
    api("PUT", `patients/${patient.id}/next-scan/`, {
      due_on: null,
      note: form.get("reason"),
      replaces: due.map((order) => order.id),
    }),
  );

/** @param {PatientRecord} record */
export function discharge({ patient, due, exams }) {
  const body = [
    endsScans(due),
    exams.some((exam) => exam.is_waiting) && note("warn", "An exam is still waiting. It will be read."),
    h("p", {}, "The record stays. A new visit or order takes the patient back into care."),
    reason(),
  ];
  return askAndSave("Discharge", patient, body, "Discharge", (form) =>
    api("PUT", `patients/${patient.id}/discharge/`, Object.fromEntries(form)),
  );
}
