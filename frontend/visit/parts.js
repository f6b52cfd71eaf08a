// Pieces that several of the nurse's screens show.
import { button, embedded, field, h } from "../shared/dom.js";
import { identity } from "../shared/format.js";

/**
 * @typedef {object} Screen
 * @property {HTMLElement} element
 * @property {() => unknown} [onServer]
 * @property {() => unknown} [onOutbox]
 * @property {string} [editsExam] the exam whose draft it holds in memory
 */
/** @typedef {import("../shared/dom.js").Child} Child */

/** @type {Tables | undefined} */ let parsedTables;
/** The clinical tables that the server puts in the page. @returns {Tables} */
export const tables = () => (parsedTables ??= embedded("tables"));

/** @param {string} title @param {...Child} children */
export const page = (title, ...children) =>
  h("div", { class: "stack" }, h("h1", { tabIndex: -1 }, title), children);

export const homeLink = () => h("a", { class: "button", href: "#/", "data-key": "home" }, "Home");

/** The two identifiers, pinned to the top. @param {Identity} patient */
export const patientBar = (patient) =>
  h(
    "div",
    { class: "patient-bar" },
    homeLink(),
    h("h1", { tabIndex: -1, "data-key": "patient" }, identity(patient)),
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
