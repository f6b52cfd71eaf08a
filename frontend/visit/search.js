import { api, coalesced } from "../shared/api.js";
import { field, fill, h, reporting } from "../shared/dom.js";
import { identity } from "../shared/format.js";
import { ownLists, ownOutgoing, server } from "./session.js";

/** @param {string} text */
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** @param {string} text */
export const foldedWords = (text) =>
  fold(text)
    .split(/[\s,-]+/)
    .filter(Boolean);

/** @param {Identity} patient @param {string} action @param {(patient: Identity) => unknown} onPick */
export const patientRow = (patient, action, onPick) =>
  h(
    "button",
    { type: "button", class: "row", "data-key": patient.id, onclick: reporting(() => onPick(patient)) },
    identity(patient),
    h("span", { class: "quiet" }, `${action} ›`),
  );

async function unsentPatients() {
  const entries = (await ownOutgoing()).filter((entry) => entry.newPatient && !entry.examReceived);
  return [...new Map(entries.map(({ patient }) => [patient.id, patient])).values()];
}

/**
 * Her own list until she types; then the whole service, or with no signal, her list filtered.
 * @param {string} action @param {(patient: Identity) => unknown} onPick
 * @param {boolean} withUnsent whether to list the patients whom only this phone knows yet
 */
export function patientSearch(action, onPick, withUnsent) {
  const results = h("div", { class: "stack" });
  const update = coalesced(async () => {
    const text = input.value.trim();
    const words = foldedWords(text);
    /** @param {Identity} patient */
    const matches = (patient) => words.every((word) => fold(patient.name).includes(word));
    let found = ownLists().patients.filter(matches);
    const online = server.link === "online";
    if (text && online) found = await api("POST", "patients/search/", { text }).catch(() => found);
    if (withUnsent) found = [...(await unsentPatients()).filter(matches), ...found];
    let empty = text ? "Nobody matches." : "Patients you scan or add will be listed here.";
    if (!online)
      empty =
        "With no connection, only the patients on your list can be found. Add anyone else: they are matched when the exam arrives.";
    const rows = found.map((patient) => patientRow(patient, action, onPick));
    fill(results, rows.length ? rows : h("p", { class: "empty" }, empty));
  });
  const input = h("input", {
    type: "search",
    dir: "auto",
    autocomplete: "off",
    maxLength: 200,
    oninput: update,
    // In a dialog, Enter would otherwise submit it.
    onkeydown: (/** @type {KeyboardEvent} */ event) => void (event.key === "Enter" && event.preventDefault()),
  });
  update();
  return { element: h("div", { class: "stack" }, field("Name or record number", input), results), update };
}
