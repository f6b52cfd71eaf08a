// How the lung map's findings and counts stand against physicians' own.
import { table } from "../../admin/table.js";
import { badge, button, byId, fill, h } from "../../shared/dom.js";
import { figure } from "../figure.js";

const FINDING = {
  rows: ["Yes", "No"],
  columns: ["Possible", "Unsure", "Not flagged"],
  measures: { flagged_of_yes: "Flagged when yes", flagged_of_no: "Flagged when no" },
};
const COUNT = {
  rows: ["Her count"],
  columns: ["Lower", "Within one", "Higher"],
  measures: { within_one: "Within one of hers" },
};
const SIGNS = [
  { sign: "effusion", title: "Fluid", ...FINDING },
  { sign: "consolidation", title: "Consolidation", ...FINDING },
  { sign: "b_line_count", title: "B-line count", ...COUNT },
];
const KINDS = { blind: "Blind", unblind: "Not blind" };

/** @param {DashboardFigures} figures @param {ShowClips} showClips */
export function drawMap({ map }, showClips) {
  const cards = SIGNS.map((each) => {
    const parts = Object.entries(KINDS).flatMap(([kind, words]) => {
      const cell = `${each.sign}_${kind}`;
      return map[cell].answers ? [part(each, words, cell, map[cell], showClips)] : [];
    });
    return h(
      "section",
      { class: "card stack" },
      h("h2", {}, `${each.title}: map against physician`),
      parts.length
        ? parts
        : h("p", { class: "empty" }, "No physician has assessed this on a mapped clip yet."),
    );
  });
  fill(byId("map"), cards);
}

/** @param {(typeof SIGNS)[number]} sign @param {string} kind @param {string} cell @param {MapAgreement} found @param {ShowClips} showClips */
function part({ title, rows, columns, measures }, kind, cell, found, showClips) {
  /** @param {number} row @param {number} column */
  function opener(row, column) {
    const words = `${title}, ${kind.toLowerCase()}. Physician: ${rows[row]}. Map: ${columns[column]}.`;
    const count = found.counts[row][column];
    const open = () => showClips(words, { cell, said: String(row), called: String(column) });
    return Object.assign(button(String(count), open, "plain"), { ariaLabel: `${count}. ${words}` });
  }
  const figures = Object.entries(measures).map(([key, name]) =>
    h(
      "div",
      {},
      h("dt", {}, name),
      h("dd", {}, figure(found[/** @type {MapMeasure} */ (key)] ?? null, 0, "%")),
    ),
  );
  return [
    h("h3", {}, h("small", {}, kind)),
    h("dl", { class: "figures" }, figures),
    table(
      ["Physician", ...columns],
      rows.map((name, row) => [name, ...columns.map((_, column) => opener(row, column))]),
    ),
    h(
      "small",
      {},
      `Answers: ${found.answers}. Patients: ${found.patients}. `,
      found.is_small && badge("warn", "Small sample"),
    ),
  ];
}
