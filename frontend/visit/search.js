import { api, coalesced } from "../shared/api.js";
import { button, field, h, redraw, reporting } from "../shared/dom.js";
import { identity } from "../shared/format.js";
import { withPatientLink } from "./parts.js";
import { ownLists, ownOutgoing, server } from "./session.js";

const FIRST_FEW = 4; // so that what lies under the list stays within reach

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
 * @param {boolean} isHome so lists the patients whom only this phone knows yet, and links to the others' pages
 */
export function patientSearch(action, onPick, isHome) {
  let showsAll = false;
  const results = h("div", { class: "stack" });
  const update = coalesced(async () => {
    const text = input.value.trim();
    const words = foldedWords(text);
    /** @param {Identity} patient */
    const matches = (patient) => words.every((word) => fold(patient.name).includes(word));
    let found = ownLists().patients.filter(matches);
    const online = server.link === "online";
    if (text && online) found = await api("POST", "patients/search/", { text }).catch(() => found);
    const unsent = isHome ? (await unsentPatients()).filter(matches) : [];
    let empty = text ? "Nobody matches." : "Patients you scan or add will be listed here.";
    if (!online)
      empty =
        "With no connection, only the patients on your list can be found. Add anyone else: they are matched when the exam arrives.";
    const shown =
      text || showsAll || !isHome || found.length <= FIRST_FEW + 1 ? found : found.slice(0, FIRST_FEW);
    /** @param {Identity} patient */
    const row = (patient) => patientRow(patient, action, onPick);
    const rows = [
      ...unsent.map(row),
      ...shown.map((each) => (isHome ? withPatientLink(row(each), each) : row(each))),
    ];
    redraw(
      results,
      rows.length ? rows : h("p", { class: "empty" }, empty),
      shown !== found && button(`Show all ${found.length} patients`, () => ((showsAll = true), update())),
    );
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
