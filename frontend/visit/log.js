// Her own exams, however old, with what physicians have said of their pictures.
import { scoreBadge } from "../conversation/message.js";
import { api } from "../shared/api.js";
import { badge, button, fill, h } from "../shared/dom.js";
import { identity, when } from "../shared/format.js";
import { homeLink, tables, withPatientLink } from "./parts.js";

/** @param {Api<"LoggedExam">} exam */
function row({ id, patient, scanned_at, protocol, withdrawn_at, score, advice }) {
  const link = h(
    "a",
    { class: "button row", href: `#/exam/${id}`, "data-key": id },
    h(
      "span",
      {},
      identity(patient),
      h("small", {}, `${when(scanned_at)} · ${tables().protocols[protocol].name}`),
      advice.map(({ author, text }) => h("span", { class: "typed" }, `${author}: ${text}`)),
    ),
    h(
      "span",
      { class: "badges" },
      withdrawn_at && badge("info", "Withdrawn"),
      score !== null && scoreBadge(score),
    ),
  );
  return withPatientLink(link, patient);
}

/** @param {Api<"Log">} log */
const totals = ({ count, scored, mean_score }) =>
  [
    [count, count === 1 ? "exam" : "exams"],
    [scored, "scored"],
    [mean_score?.toFixed(1) ?? "–", "mean, of 5"],
  ].map(([value, label]) => h("p", { class: "card" }, h("strong", {}, value), h("small", {}, label)));

/** @returns {Promise<import("./parts.js").Screen>} */
export async function logScreen() {
  /** By id, as a new exam shifts the pages. @type {Map<string, Api<"LoggedExam">>} */ const exams =
    new Map();
  const body = h("div", { class: "stack" });

  /** @param {number} page */
  async function load(page) {
    /** @type {Api<"Log">} */ const log = await api("GET", `visit/log/?page=${page}`);
    for (const exam of log.exams) exams.set(exam.id, exam);
    fill(
      body,
      h("div", { class: "totals" }, totals(log)),
      h("small", {}, "A score is a physician’s view of the pictures, and says nothing about the patient."),
      exams.size
        ? [...exams.values()].map(row)
        : h("p", { class: "empty" }, "Exams that you send will be listed here."),
      log.has_more && button("Show older exams", () => load(page + 1)),
    );
  }

  await load(1);
  const heading = h("div", { class: "patient-bar" }, homeLink(), h("h1", { tabIndex: -1 }, "My log"));
  return { element: h("div", { class: "stack" }, heading, body) };
}
