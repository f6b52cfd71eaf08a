// One import: what it understood, what it leaves out, and the next step.
import { api } from "../../shared/api.js";
import { badge, button, embedded, h, note } from "../../shared/dom.js";
import { when } from "../../shared/format.js";
import { pendingJob } from "../jobs.js";
import { readingForm } from "./reading.js";
import { rowsTable } from "./rows.js";

/** The counts that take something away. */
const LOSSES = ["left out", "consents withdrawn", "taken out of research"];
/** @typedef {() => Promise<unknown>} Refresh */

/** @param {ImportJob} job */
const titleOf = (job) => `${job.terms.preview ? "Preview" : "Import"} of ${job.terms.name}`;

/** @param {ImportJob} job @param {boolean} isNewest @param {Refresh} refresh */
export function importCard(job, isNewest, refresh) {
  const basis = embedded("consent-bases")[job.terms.consent_basis];
  return h(
    "section",
    { class: "card stack import", tabIndex: -1 },
    h(
      "header",
      {},
      h("h2", {}, h("bdi", {}, titleOf(job))),
      h("small", {}, `${basis} · ${job.started_by}, ${when(job.created_at)}`),
    ),
    body(job, isNewest, refresh),
  );
}

/** @param {ImportJob} job @param {boolean} isNewest @param {Refresh} refresh */
function body(job, isNewest, refresh) {
  if (job.failure) {
    const canBeAnswered = job.terms.preview && job.result.sheet;
    return [note("warn", job.failure), canBeAnswered && readingForm(job, refresh)];
  }
  if (job.state !== "done") return pendingJob(job, titleOf(job), refresh);
  return job.terms.preview ? [summary(job), preview(job, refresh)] : imported(job, isNewest, refresh);
}

/** @param {ImportJob} job */
function summary(job) {
  const { counts = {}, problems = [], notes = [] } = job.result;
  const unlisted = (counts["left out"] ?? 0) - problems.length;
  const items = problems.map((text) => h("li", {}, text));
  return [
    h(
      "p",
      { class: "actions" },
      Object.entries(counts).map(([name, count]) =>
        badge(LOSSES.includes(name) ? "warn" : "info", `${name}: ${count.toLocaleString("en-GB")}`),
      ),
    ),
    problems.length > 0 &&
      note(
        "warn",
        h("strong", {}, "Left out"),
        h("ul", { class: "long", tabIndex: 0 }, items),
        unlisted > 0 && `And ${unlisted} more.`,
      ),
    notes.map((text) => note("info", text)),
  ];
}

/** @param {ImportJob} job @param {Refresh} refresh */
function preview(job, refresh) {
  const { counts = {}, problems = [], rows } = job.result;
  const hasAnything = Object.entries(counts).some(([name, count]) => name !== "left out" && count);
  const label = problems.length ? "Import the rest" : "Import";
  const confirm = button(label, importIt, "primary");
  const hint = h("small", {}, hasAnything ? "Nothing is stored until then." : "There is nothing to import.");
  confirm.disabled = !hasAnything;

  /** @param {Event} event */
  async function importIt(event) {
    // By the second click of two, another card's button may have moved under the pointer.
    if (/** @type {MouseEvent} */ (event).detail > 1) return;
    confirm.disabled = true;
    await api("POST", `jobs/${job.id}/confirm/`).finally(() => (confirm.disabled = false));
    await refresh();
  }
  function outdate() {
    confirm.disabled = true;
    hint.textContent = "Preview again first, to see what your changes do.";
  }
  return [
    Boolean(rows?.length) && [h("h3", {}, "The first rows, as they will be stored"), rowsTable(job)],
    readingForm(job, refresh, outdate),
    h("div", { class: "actions last" }, confirm, hint),
  ];
}

/** @param {ImportJob} job @param {boolean} isNewest @param {Refresh} refresh */
function imported(job, isNewest, refresh) {
  const { rows, sheet } = job.result;
  const nextTabs = (sheet?.tabs ?? []).filter((tab) => tab.is_left && isNewest);
  const offers = nextTabs.map((tab) =>
    button(`Preview the tab “${tab.name}”`, () =>
      api("POST", `jobs/${job.id}/preview/`, { tab: `tab ${tab.place}` }).then(refresh),
    ),
  );
  const analysis = " The clips are analysed in the background. Sprints shows how many are done.";
  return [
    note("ok", "Imported.", job.kind === "archive" && analysis),
    summary(job),
    Boolean(rows?.length) &&
      h("details", { open: isNewest }, h("summary", {}, "The first rows"), rowsTable(job)),
    offers.length > 0 && h("div", { class: "actions" }, offers),
  ];
}
