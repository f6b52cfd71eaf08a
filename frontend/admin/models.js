import { api } from "../shared/api.js";
import { ask, badge, button, byId, field, fill, h, note } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { confirmed, figure, filled, jobList, onSubmit, postFiles, SERVICE, table } from "./parts.js";

const TASKS = { view: "View", b_lines: "B-lines" };
const MEASURES = {
  auc: "AUC",
  accuracy: "Accuracy",
  sensitivity: "Sensitivity",
  specificity: "Specificity",
  weighted_kappa: "Weighted kappa",
  calibration_error: "Calibration error (lower is better)",
};
/** @type {Record<string, "ok" | "bad">} */ const TONES = { better: "ok", worse: "bad" };
/** @param {{verdict: string}} conclusion */
const toneOf = ({ verdict }) => TONES[verdict] ?? "warn";
/** @type {any[]} */ const exportJobs = await api("GET", `${SERVICE}jobs/?kind=export`);
/** @type {any[]} */ let knownJobs = [];
const snapshotOptions = () =>
  exportJobs
    .filter((job) => job.snapshot && !job.snapshot.blocked)
    .map((job) =>
      h("option", { value: job.snapshot.id }, `${when(job.created_at)}, clips: ${job.snapshot.clip_count}`),
    );

/** @param {any} model */
async function compare(model) {
  const body = [
    field("Export", h("select", { name: "snapshot", required: true }, snapshotOptions())),
    h("p", {}, "Only its patients that neither model trained on are used."),
  ];
  const given = await ask(`Compare ${model.version} with the model in service`, body, "Compare");
  if (given) await api("POST", `models/${model.id}/compare/`, Object.fromEntries(given)).then(refreshJobs);
}

/** @param {any} model @param {any} active the service's own, if one is in service */
async function activate(model, active) {
  const last = knownJobs.find(
    ({ result }) => result.candidate === model.version && result.conclusion,
  )?.result;
  const effect = [
    h(
      "p",
      {},
      `From the next clip on, physicians see its results in place of those of ${active?.version ?? "the starter"}. Earlier predictions stay as they were.`,
    ),
    last
      ? note(toneOf(last.conclusion), `Against ${last.active}: ${last.conclusion.text}`)
      : note("warn", "No comparison has shown it to be better. Compare it first."),
  ];
  if (await confirmed(`Put ${model.version} in service?`, effect, "Activate"))
    await api("POST", `models/${model.id}/activate/`, { replaces: active?.version ?? "" }).finally(
      refreshModels,
    );
}

/** @param {any} model the one in service */
async function rollBack({ task, version, rolls_back_to }) {
  const effect = h(
    "p",
    {},
    `From the next clip on, physicians see the results of ${rolls_back_to ?? "the starter"} again. Earlier predictions stay as they were.`,
  );
  if (await confirmed(`Take ${version} out of service?`, effect, "Roll back"))
    await api("POST", `${SERVICE}roll-back/`, { task, replaces: version }).finally(refreshModels);
}

/** @param {any} model @param {any} active */
function modelCard(model, active) {
  const { card } = model;
  return h(
    "section",
    { class: "card stack" },
    h("h2", {}, h("bdi", {}, model.version), " ", model.is_active && badge("ok", "✓ In service")),
    h("p", {}, `${TASKS[/** @type {Model} */ (model.task)]}. ${card.training_data}`),
    card.figures.map((/** @type {any} */ each) =>
      h("small", {}, `${each.measure}: ${figure(each)}. ${each.method}`),
    ),
    !card.knows_grades &&
      note("warn", "It learned only whether B-lines are present, so it gives no grades 1 to 3."),
    model.unfit && note("warn", `It cannot be activated. ${model.unfit}`),
    !model.unfit &&
      !model.is_active &&
      h(
        "div",
        { class: "actions" },
        button("Compare…", () => compare(model), "primary"),
        button("Activate…", () => activate(model, active)),
      ),
  );
}

async function refreshModels() {
  /** @type {any[]} */ const models = await api("GET", `${SERVICE}models/`);
  const inService = (/** @type {string} */ task) =>
    models.find((model) => model.task === task && model.is_active);
  const active = Object.entries(TASKS).map(([task, name]) => {
    const own = inService(task);
    return h(
      "section",
      { class: "card stack" },
      h("h2", {}, `${name}, in service`),
      h("p", {}, own?.version ?? "The starter model, which learned from simulation."),
      own &&
        h(
          "div",
          {},
          button(`Roll back the ${name} model…`, () => rollBack(own)),
        ),
    );
  });
  fill(byId("active"), active);
  fill(
    byId("models"),
    models.map((model) => modelCard(model, inService(model.task))),
  );
}

/** @param {any} job */
function result({ kind, result }) {
  if (kind !== "compare") return h("p", {}, `Registered as ${result.version}.`);
  const { conclusion, measures } = result;
  const rows = Object.entries(MEASURES).map(([key, name]) => [
    name,
    ...["candidate", "active", "difference"].map((role) => figure(measures[key][role])),
  ]);
  return [
    conclusion && note(toneOf(conclusion), h("strong", {}, conclusion.text)),
    h(
      "p",
      {},
      `${result.candidate} against ${result.active}. Clips: ${result.clips}. Patients, unseen by both: ${result.patients}. Intervals are 95%.`,
    ),
    table(["Measure", "Candidate", "In service", "Difference"], rows),
  ];
}

/** @param {any} job */
const title = (job) =>
  job.kind === "train" ? `Training ${job.terms.name}` : job.kind === "upload" ? "Upload" : "Comparison";
const refreshJobs = jobList(["train", "upload", "compare"], title, result, (jobs) => {
  knownJobs = jobs;
  return refreshModels();
});
fill(
  byId("snapshot"),
  snapshotOptions().length ? snapshotOptions() : h("option", { value: "" }, "Make an export first"),
);
onSubmit("upload", (form) => postFiles("models/", form).then(refreshJobs));
onSubmit("train", (form) => {
  const terms = Object.fromEntries(filled(form));
  const changes = String(terms.changes ?? "")
    .split(/\s+/)
    .filter(Boolean);
  return api("POST", `${SERVICE}train/`, { ...terms, changes, fine_tune: "fine_tune" in terms }).then(
    refreshJobs,
  );
});
