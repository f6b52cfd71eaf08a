// Lists of long jobs, which keep themselves up to date.
import { confirmed } from "../admin/forms.js";
import { inService } from "../admin/service.js";
import { api, coalesced } from "../shared/api.js";
import { badge, button, byId, h, note, redraw, reporting } from "../shared/dom.js";
import { when } from "../shared/format.js";

const WHILE_PENDING_MS = 700;
const AFTER_FAILURE_MS = 5000;

/**
 * Fetch the jobs now, and again for as long as one is pending.
 * @template {Job} Kind
 * @param {Kind["kind"][]} kinds @param {(jobs: Kind[]) => unknown} draw
 * @returns {() => Promise<unknown>} fetches them again
 */
export function watchJobs(kinds, draw) {
  const query = new URLSearchParams(kinds.map((kind) => ["kind", kind]));
  let timer = 0;
  const refresh = coalesced(
    reporting(async () => {
      clearTimeout(timer);
      timer = setTimeout(refresh, AFTER_FAILURE_MS);
      /** @type {Kind[]} */ const jobs = await api("GET", inService(`jobs/?${query}`));
      clearTimeout(timer);
      if (jobs.some((job) => ["queued", "running"].includes(job.state)))
        timer = setTimeout(refresh, WHILE_PENDING_MS);
      await draw(jobs);
    }),
  );
  refresh();
  return refresh;
}

/** @param {Job} job @param {string} title @param {() => Promise<unknown>} refresh */
export function pendingJob(job, title, refresh) {
  async function cancel() {
    const effect = h("p", {}, "It cannot be resumed. You would have to start it again.");
    if (await confirmed(`Stop “${title}”?`, effect, "Stop it"))
      await api("DELETE", `jobs/${job.id}/`).then(refresh);
  }
  const stage = badge("info", job.stage || "Waiting…");
  return h("div", { class: "actions", role: "status" }, stage, button("Cancel", cancel));
}

/**
 * @template {Job} Kind
 * @param {Kind[]} jobs @param {(job: Kind) => string} title
 * @param {(job: Kind) => import("../shared/dom.js").Child} result @param {() => Promise<unknown>} refresh
 */
export function drawJobs(jobs, title, result, refresh) {
  /** @param {Kind} job */
  function body(job) {
    if (job.state === "done") return result(job);
    return job.failure ? note("warn", job.failure) : pendingJob(job, title(job), refresh);
  }
  const cards = jobs.map((job) => {
    const started = h("small", {}, `${job.started_by}, ${when(job.created_at)}`);
    const heading = h("h2", {}, h("bdi", {}, title(job)), " ", started);
    return h("section", { class: "card stack" }, heading, body(job));
  });
  redraw(byId("jobs"), cards.length ? cards : h("p", { class: "empty" }, "Nothing has been started yet."));
}
