import { confirmed, filled, onSubmit, postFiles } from "../admin/forms.js";
import { inService } from "../admin/service.js";
import { table } from "../admin/table.js";
import { api } from "../shared/api.js";
import { ask, badge, button, byId, field, fill, h, note, redraw } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { earlierClipsResult, runOverEarlierClips } from "./earlier-clips.js";
import { figure } from "./figure.js";
import { drawJobs, watchJobs } from "./jobs.js";

/** @type {Record<string, string>} */
const TASKS = { view: "View", b_lines: "B-lines", lung_map: "Lung map" };
/** @type {Record<string, string>} */
const SIGNS = { effusion: "Fluid", consolidation: "Consolidation", b_lines: "B-lines" };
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
/** @type {ExportJob[]} */ const exportJobs = await api("GET", inService("jobs/?kind=export"));
/** @type {ModelJob[]} */ let knownJobs = [];
const snapshotOptions = () =>
  exportJobs.flatMap(({ snapshot, created_at }) =>
    snapshot && !snapshot.blocked
      ? h("option", { value: snapshot.id }, `${when(created_at)}, clips: ${snapshot.clip_count}`)
      : [],
  );

/** The jobs are far below the buttons that start them. */
async function showNewJob() {
  await refreshJobs();
  byId("jobs").firstElementChild?.scrollIntoView({ block: "nearest" });
}

/** @param {RegisteredModel} model */
async function compare(model) {
  const body = [
    field("Export", h("select", { name: "snapshot", required: true }, snapshotOptions())),
    h("p", {}, "Only its patients that neither model trained on are used."),
  ];
  const given = await ask(`Compare ${model.version} with the model in service`, body, "Compare");
  if (given) await api("POST", `models/${model.id}/compare/`, Object.fromEntries(given)).then(showNewJob);
}

/** @param {RegisteredModel} model @param {RegisteredModel} [active] the service's own, if one is in service */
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
    last?.conclusion
      ? note(toneOf(last.conclusion), `Against ${last.active}: ${last.conclusion.text}`)
      : note("warn", "No comparison has shown it to be better. Compare it first."),
  ];
  if (await confirmed(`Put ${model.version} in service?`, effect, "Activate"))
    await api("POST", `models/${model.id}/activate/`, { replaces: active?.version ?? "" }).finally(
      refreshModels,
    );
}

/** @param {RegisteredModel} model the one in service */
async function rollBack({ task, version, rolls_back_to }) {
  const effect = h(
    "p",
    {},
    `From the next clip on, physicians see the results of ${rolls_back_to ?? "the starter"} again. Earlier predictions stay as they were.`,
  );
  if (await confirmed(`Take ${version} out of service?`, effect, "Roll back"))
    await api("POST", inService("roll-back/"), { task, replaces: version }).finally(refreshModels);
}

/** @param {RegisteredModel} model @param {RegisteredModel} [active] */
function modelCard(model, active) {
  const { card } = model;
  return h(
    "section",
    { class: "card stack" },
    h("h2", {}, h("bdi", {}, model.version), " ", model.is_active && badge("ok", "✓ In service")),
    h("p", {}, `${TASKS[model.task]}. ${card.training_data}`),
    card.figures.map((each) => h("small", {}, `${each.measure}: ${figure(each)}. ${each.method}`)),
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
  /** @type {RegisteredModel[]} */ const models = await api("GET", inService("models/"));
  const activeFor = (/** @type {string} */ task) =>
    models.find((model) => model.task === task && model.is_active);
  const active = Object.entries(TASKS).map(([task, name]) => {
    const own = activeFor(task);
    return h(
      "section",
      { class: "card stack" },
      h("h2", {}, `${name}, in service`),
      h("p", {}, own?.version ?? "The starter model."),
      h(
        "div",
        { class: "actions" },
        Object.assign(
          button(
            "Run over earlier clips…",
            async () => (await runOverEarlierClips(task, name)) && showNewJob(),
          ),
          { ariaLabel: `Run over earlier clips: ${name}` },
        ),
        own && button(`Roll back the ${name} model…`, () => rollBack(own)),
      ),
    );
  });
  redraw(byId("active"), active);
  redraw(
    byId("models"),
    models.map((model) => modelCard(model, activeFor(model.task))),
  );
}

/** @param {ModelJob} job */
function result({ kind, result }) {
  if (kind === "reanalyse") return earlierClipsResult(result);
  if (kind !== "compare") return h("p", {}, `Registered as ${result.version}.`);
  const { conclusion, measures } = result;
  // A classifier has each measure once, and a lung map has some of them for each sign.
  const subjects = [["", ""], ...Object.entries(SIGNS).map(([sign, name]) => [`${sign}_`, `${name}: `])];
  const rows = subjects.flatMap(([prefix, subject]) =>
    Object.entries(MEASURES)
      .filter(([key]) => prefix + key in measures)
      .map(([key, name]) => [
        subject + name,
        ...["candidate", "active", "difference"].map((role) => figure(measures[prefix + key][role])),
      ]),
  );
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

/** @param {ModelJob} job */
function title({ kind, terms }) {
  if (kind === "train") return `Training ${terms.name}`;
  if (kind === "reanalyse") return `${TASKS[terms.task ?? ""]}, over earlier clips`;
  return kind === "upload" ? "Upload" : "Comparison";
}
/** @type {() => Promise<unknown>} */
const refreshJobs = watchJobs(
  ["train", "upload", "compare", "reanalyse"],
  (/** @type {ModelJob[]} */ jobs) => {
    knownJobs = jobs;
    drawJobs(jobs, title, result, refreshJobs);
    return refreshModels();
  },
);
fill(
  byId("snapshot"),
  snapshotOptions().length ? snapshotOptions() : h("option", { value: "" }, "Make an export first"),
);
const [taskField, presetField] = [byId("task", HTMLSelectElement), byId("preset", HTMLSelectElement)];
function offerPresets() {
  for (const option of presetField.options)
    option.hidden = option.disabled = (option.dataset.task ?? taskField.value) !== taskField.value;
  if (presetField.selectedOptions[0].disabled) presetField.selectedIndex = 0;
  byId("map-labels").hidden = taskField.value !== "lung_map";
}
taskField.onchange = offerPresets;
offerPresets();
onSubmit("upload", (form) => postFiles("models/", form).then(showNewJob));
onSubmit("train", (form) => {
  const options = Object.fromEntries(filled(form));
  const changes = String(options.changes ?? "")
    .split(/\s+/)
    .filter(Boolean);
  return api("POST", inService("train/"), { ...options, changes, fine_tune: "fine_tune" in options }).then(
    showNewJob,
  );
});
