import * as alerts from "../alerts/offer.js";
import { startMissed } from "../care/missed.js";
import * as replies from "../conversation/unread.js";
import { api, coalesced } from "../shared/api.js";
import { badge, button, byId, choices, field, fill, h, note, redraw } from "../shared/dom.js";
import { identity, priorityBadge, since, when } from "../shared/format.js";
import { calmly, listen } from "../shared/live.js";
import { guardAgainstSlips } from "../shared/slips.js";

const query = byId("query", HTMLFormElement);
/** @param {string} name */
const control = (name) => /** @type {HTMLInputElement} */ (query.elements.namedItem(name));
let page = 0;

/** @param {Api<"WorklistRow">} exam */
function row(exam) {
  const overdue = exam.due_at && Date.parse(exam.due_at) < Date.now() && badge("bad", "Overdue");
  return h(
    "tr",
    {},
    h("td", {}, priorityBadge(exam.priority)),
    h(
      "td",
      {},
      h("a", { href: `/exams/${exam.id}/`, "data-key": exam.id, class: "exam" }, identity(exam.patient)),
    ),
    h("td", {}, exam.reasons.join(" · "), h("br"), h("small", { class: "typed" }, exam.indication)),
    h("td", { "data-label": "Clips" }, `${exam.clips_ready} of ${exam.clips_expected}`),
    h(
      "td",
      { "data-label": "Waiting" },
      exam.waiting_since
        ? since(exam.waiting_since)
        : exam.signed_at
          ? `Signed ${when(exam.signed_at)}`
          : "Withdrawn",
      " ",
      overdue,
    ),
    h("td", {}, exam.reader && badge("warn", `${exam.reader} is reading`)),
    h(
      "td",
      {},
      h("a", { href: `/patients/${exam.patient.id}/`, "data-key": `patient ${exam.id}` }, "Patient page"),
    ),
  );
}

/** @param {Notice} notice */
const urgentNote = (notice) =>
  note(
    "bad",
    `An urgent finding has waited ${since(notice.created_at)} for the nurse: `,
    h("a", { href: `/exams/${notice.exam}/`, "data-key": notice.id }, h("bdi", {}, notice.patient.name)),
  );

/** @param {Api<"UnseenAddendum">} addendum */
function addendumNote({ id, exam, patient, author_name, created_at, urgent, entered_in_error }) {
  const act = entered_in_error ? "withdrew" : `added an ${urgent ? "urgent " : ""}addendum to`;
  const seen = button("I have seen it", () => api("POST", `addenda/${id}/seen/`).then(refresh));
  seen.dataset.key = `seen ${id}`;
  return note(
    urgent || entered_in_error ? "bad" : "warn",
    h(
      "div",
      { class: "actions spread" },
      h(
        "p",
        {},
        h("bdi", {}, author_name),
        ` ${act} your report on ${when(created_at)}: `,
        h("a", { href: `/exams/${exam}/`, "data-key": id }, h("bdi", {}, patient.name)),
      ),
      seen,
    ),
  );
}

const refresh = coalesced(async () => {
  const [show, text] = [control("show").value, control("text").value.trim()];
  try {
    /** @type {Api<"Worklist">} */
    const list = await api("POST", "worklist/", { show, text, page });
    const heads = ["Priority", "Patient", "Why", "Clips", "Waiting", "Reader", "History"].map((each) =>
      h("th", {}, each),
    );
    const table = h(
      "div",
      { class: "card" },
      h("table", { class: "rows" }, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, list.exams.map(row))),
    );
    const empty =
      text || show !== "waiting"
        ? "No exam matches."
        : "Nothing is waiting. New exams appear here by themselves.";
    redraw(byId("exams"), list.exams.length ? table : h("p", { class: "empty" }, empty));
    redraw(byId("alerts"), list.unacknowledged.map(urgentNote), list.addenda.map(addendumNote));
    /** @param {string} label @param {number} by */
    const turn = (label, by) => button(label, () => ((page += by), refresh()));
    redraw(byId("pages"), page > 0 && turn("Previous", -1), list.more && turn("Next", 1));
  } catch (error) {
    redraw(
      byId("alerts"),
      note("bad", `This list is not up to date. ${/** @type {Error} */ (error).message}`),
    );
  }
});

const filters = Object.entries({
  waiting: "Waiting",
  urgent: "Urgent",
  overdue: "Overdue",
  mine: "Mine",
  signed: "Signed",
  withdrawn: "Withdrawn",
});
fill(
  query,
  choices("Show", "show", filters),
  field(
    "Name or record number",
    h("input", { name: "text", type: "search", dir: "auto", maxLength: 200, autocomplete: "off" }),
  ),
);
control("show").value = "waiting";
query.oninput = () => ((page = 0), refresh());
query.onsubmit = (/** @type {Event} */ event) => (
  event.preventDefault(),
  byId("exams").querySelector("a")?.focus()
);

document.addEventListener("keydown", (event) => {
  if (event.target === control("text") || event.ctrlKey || event.metaKey || event.altKey) return;
  const links = /** @type {HTMLElement[]} */ ([...byId("exams").querySelectorAll("a.exam")]);
  const by = { j: 1, k: -1 }[event.key];
  if (by) links[Math.max(links.findIndex((link) => link === document.activeElement) + by, 0)]?.focus();
  if (event.key === "/") (event.preventDefault(), control("text").focus());
});
guardAgainstSlips();
// The reading room's scripts are fetched while she chooses. If that fails, they come with the exam.
refresh().then(() => import("./opening.js").catch(() => {}));
alerts.start(byId("alerts-switch"));
replies.start(byId("replies"));
startMissed(byId("missed"));
// Every open worklist hears the same news, and they must not all ask at the same instant.
const inAMoment = () => new Promise((resolve) => setTimeout(resolve, 1000 * Math.random())).then(refresh);
listen("updates/", calmly(inAMoment, 2000));
setInterval(refresh, 30_000); // Waiting times grow, and claims run out.
