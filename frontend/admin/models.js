import { api } from "../shared/api.js";
import { ask, badge, button, byId, field, fill, h, note } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { figure, filled, jobList, onSubmit, postFiles, SERVICE, table } from "./parts.js";

const TASKS = { view: "View", b_lines: "B-lines" };
const FEW_PATIENTS = 20;
/** @type {any[]} */ const exportJobs = await api("GET", `${SERVICE}jobs/?kind=export`);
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
  const given = await ask("Compare with the model in service", body, "Compare");
  if (given) await api("POST", `models/${model.id}/compare/`, Object.fromEntries(given)).then(refreshJobs);
}

/** @param {any} model */
async function activate(model) {
  const body = h(
    "p",
    {},
    `From the next clip on, physicians see the results of ${model.version}. Compare it first. Earlier predictions stay as they were.`,
  );
  if (await ask("Put this model in service?", body, "Activate"))
    await api("POST", `models/${model.id}/activate/`).then(refreshModels);
}

/** @param {any} model */
function modelCard(model) {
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
        button("Activate…", () => activate(model)),
      ),
  );
}

async function refreshModels() {
  /** @type {any[]} */ const models = await api("GET", `${SERVICE}models/`);
  const active = Object.entries(TASKS).map(([task, name]) => {
    const own = models.find((model) => model.task === task && model.is_active);
    const rollBack =
      own &&
      button(`Roll back the ${name} model`, () =>
        api("POST", `${SERVICE}roll-back/`, { task }).then(refreshModels),
      );
    return h(
      "section",
      { class: "card stack" },
      h("h2", {}, `${name}, in service`),
      h("p", {}, own?.version ?? "The starter model, which learned from simulation."),
      h("div", {}, rollBack),
    );
  });
  fill(byId("active"), active);
  fill(byId("models"), models.map(modelCard));
}

/** @param {any} job */
function result({ kind, result }) {
  if (kind !== "compare") return h("p", {}, `Registered as ${result.version}.`);
  const rows = Object.entries(result.measures).map(([name, roles]) => [
    name.replace("_", " "),
    ...["candidate", "active", "difference"].map((role) => figure(roles[role])),
  ]);
  return [
    h(
      "p",
      {},
      `${result.candidate} against ${result.active}. Clips: ${result.clips}. Patients, unseen by both: ${result.patients}. Intervals are 95%.`,
    ),
    result.patients < FEW_PATIENTS &&
      note(
        "warn",
        "This is a small sample. Where a difference’s interval includes 0, neither model has been shown to be better.",
      ),
    table(["Measure", "Candidate", "In service", "Difference"], rows),
  ];
}

/** @param {any} job */
const title = (job) =>
  job.kind === "train" ? `Training ${job.terms.name}` : job.kind === "upload" ? "Upload" : "Comparison";
const refreshJobs = jobList(["train", "upload", "compare"], title, result, refreshModels);
fill(
  byId("train").elements.snapshot,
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
