// Pieces that several of the nurse's screens show.
import { button, embedded, field, h, toast } from "../shared/dom.js";
import { identity } from "../shared/format.js";
import { server } from "./session.js";

/**
 * @typedef {object} Screen
 * @property {HTMLElement} element
 * @property {() => unknown} [onServer]
 * @property {() => unknown} [onOutbox]
 * @property {string} [editsExam] the exam whose draft it holds in memory
 */
/** @typedef {import("../shared/dom.js").Child} Child */

/** @type {VisitTables | undefined} */ let parsedTables;
/** The clinical tables that the server puts in the page. @returns {VisitTables} */
export const tables = () => (parsedTables ??= embedded("tables"));

/** @param {string} title @param {...Child} children */
export const page = (title, ...children) =>
  h("div", { class: "stack" }, h("h1", { tabIndex: -1 }, title), children);

export const homeLink = () => h("a", { class: "button", href: "#/", "data-key": "home" }, "Home");

/** @param {Event} event */
function onlyWithSignal(event) {
  if (server.link === "online") return;
  event.preventDefault();
  toast("The patient’s page opens when you are connected and signed in.");
}

/** @param {Identity} patient */
export const patientLink = (patient) =>
  h(
    "a",
    {
      class: "button patient-link",
      href: `/patients/${patient.id}/`,
      "aria-label": `Patient page: ${patient.name}`,
      "data-key": `${patient.id} page`,
      onclick: onlyWithSignal,
    },
    "Patient page",
  );

/** A row of a list, with the way to its patient's page beside it. @param {HTMLElement} row @param {Identity} patient */
export const withPatientLink = (row, patient) => h("div", { class: "pair" }, row, patientLink(patient));

/** The two identifiers, pinned to the top. @param {Identity} patient @param {boolean} [isNew] so has no page yet */
export const patientBar = (patient, isNew) =>
  h(
    "div",
    { class: "patient-bar" },
    homeLink(),
    h("h1", { tabIndex: -1, "data-key": "patient" }, identity(patient)),
    !isNew && patientLink(patient),
  );

/** @param {string} title @param {Child[]} rows */
export const section = (title, rows) =>
  rows.length > 0 && h("section", { class: "stack" }, h("h2", {}, title), rows);

/** @param {...Child} children */
export const actions = (...children) => h("div", { class: "actions" }, children);

/**
 * A button of one card among several, which keeps its focus when they are all drawn again.
 * @param {string} card @param {string} label @param {() => unknown} onclick @param {string} [kind]
 */
export function cardButton(card, label, onclick, kind) {
  const element = button(label, onclick, kind);
  element.dataset.key = `${card} ${label}`;
  return element;
}

/** @param {string} label @param {string[]} suggestions @param {object} [properties] */
export const reasonField = (label, suggestions, properties = { required: true, pattern: ".*\\S.*" }) => [
  field(
    label,
    h("input", {
      name: "reason",
      list: "reasons",
      maxLength: 200,
      dir: "auto",
      autocomplete: "off",
      ...properties,
    }),
  ),
  h(
    "datalist",
    { id: "reasons" },
    suggestions.map((value) => h("option", { value })),
  ),
];
