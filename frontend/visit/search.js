import { api, coalesced } from "../shared/api.js";
import { field, fill, h, reporting } from "../shared/dom.js";
import { identity } from "../shared/format.js";
import { session } from "./session.js";

/** @param {string} text */
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** @param {Identity} patient @param {string} action @param {(patient: Identity) => unknown} onPick */
export const patientRow = (patient, action, onPick) =>
  h(
    "button",
    { type: "button", class: "row", "data-key": patient.id, onclick: reporting(() => onPick(patient)) },
    identity(patient),
    h("span", { class: "quiet" }, `${action} ›`),
  );

/**
 * Her own list until she types; then the whole service, or with no signal, her list filtered.
 * @param {string} action @param {(patient: Identity) => unknown} onPick
 */
export function patientSearch(action, onPick) {
  const results = h("div", { class: "stack" });
  const update = coalesced(async () => {
    const text = input.value.trim();
    const words = fold(text).split(/\s+/);
    /** @type {Identity[]} */ let found = session.home?.patients ?? session.roster?.patients ?? [];
    found = found.filter((patient) => words.every((word) => fold(patient.name).includes(word)));
    const online = session.link === "online";
    if (text && online) found = await api("POST", "patients/search/", { text }).catch(() => found);
    let empty = text ? "Nobody matches." : "Patients you scan or add will be listed here.";
    if (!online) empty = "With no connection, only the patients on your list can be found.";
    const rows = found.map((patient) => patientRow(patient, action, onPick));
    fill(results, rows.length ? rows : h("p", { class: "empty" }, empty));
  });
  const input = h("input", {
    type: "search",
    dir: "auto",
    autocomplete: "off",
    maxLength: 200,
    oninput: update,
  });
  update();
  return { element: h("div", { class: "stack" }, field("Name or record number", input), results), update };
}
