import { confirmed, filled, onSubmit } from "../admin/forms.js";
import { inService } from "../admin/service.js";
import { table } from "../admin/table.js";
import { api } from "../shared/api.js";
import { ask, badge, button, byId, field, h, note, redraw, reporting } from "../shared/dom.js";
import { when } from "../shared/format.js";

const RATES = {
  relevant_labels_an_hour: "Relevant labels an hour",
  skips_an_hour: "Skips an hour",
  minutes_skipping_an_hour: "Minutes skipping, an hour",
};
const FEW_READERS = 5;

/** @param {Api<"Sprint">} sprint */
async function close({ id, name, progress }) {
  const unread = progress.clips - progress.done - progress.disputed;
  const effect = [
    h("p", {}, `It cannot be opened again. Its answers are kept. Clips not yet fully read: ${unread}.`),
    progress.disputed > 0 && h("p", {}, "Its disputes can still be settled."),
  ];
  if (await confirmed(`Close the sprint “${name}”?`, effect, "Close it"))
    await api("POST", `sprints/${id}/close/`).then(refresh);
}

/** @param {Api<"Sprint">} sprint */
async function changeAdjudicator({ id, name }) {
  const physicians = [...byId("adjudicator", HTMLSelectElement).options].filter((option) => option.value);
  const options = physicians.map(({ value, dataset }) => h("option", { value }, dataset.name));
  const body = [
    field("Adjudicator", h("select", { name: "adjudicator", required: true }, options)),
    h("p", {}, "One of its readers can settle only the clips that she has not read."),
  ];
  const given = await ask(`Who settles the disputes of “${name}”?`, body, "Change");
  if (given) await api("POST", `sprints/${id}/adjudicator/`, Object.fromEntries(given)).then(refresh);
}

/** @param {Api<"Sprint">} sprint */
function row(sprint) {
  const { name, pool, view, blind, double_read, readers, adjudicator, progress, is_open } = sprint;
  const needsAdjudicator = double_read && (is_open || progress.disputed > 0);
  return [
    h(
      "span",
      { class: "identity" },
      h("bdi", {}, name),
      h(
        "small",
        {},
        [
          pool,
          sprint.findings ? "fluid and consolidation" : view,
          blind && "blind",
          double_read && "double read",
        ]
          .filter(Boolean)
          .join(" · "),
      ),
    ),
    [
      readers.join(", "),
      adjudicator && h("small", { class: "line" }, `Adjudicator: ${adjudicator}`),
      needsAdjudicator && sprint.adjudicator_has_left && badge("bad", "The adjudicator has left"),
    ],
    [
      `${progress.done} of ${progress.clips} `,
      progress.disputed > 0 && badge("warn", `${progress.disputed} to adjudicate`),
      progress.left_out > 0 && h("small", { class: "line" }, `Withdrawn or held since: ${progress.left_out}`),
    ],
    is_open ? "Open" : "Closed",
    (needsAdjudicator || is_open) &&
      h(
        "div",
        { class: "actions" },
        needsAdjudicator && button("Adjudicator…", () => changeAdjudicator(sprint)),
        is_open && button("Close…", () => close(sprint)),
      ),
  ];
}

/** @param {SprintStudy} report */
function reportCard({ view, readers, paired_readers, comparison }) {
  const paired = Object.entries(RATES).flatMap(([key, name]) => {
    const { partition, random, test } = comparison[key] ?? {};
    return key in comparison
      ? [
          [
            name,
            partition.toFixed(1),
            random.toFixed(1),
            test ? `t = ${test.t.toFixed(2)}, p = ${test.p.toPrecision(2)}` : "Cannot be tested",
          ],
        ]
      : [];
  });
  const each = Object.entries(readers).flatMap(([reader, arms]) =>
    Object.entries(arms).map(([arm, rates]) => [
      reader,
      arm,
      ...["minutes", ...Object.keys(RATES)].map((key) => rates[key].toFixed(1)),
    ]),
  );
  return h(
    "section",
    { class: "card stack" },
    h("h2", {}, `Partitioned against control: ${view} views`),
    paired_readers < FEW_READERS &&
      note(
        "warn",
        `Readers who did both kinds: ${paired_readers}. That is a small sample. Let half of them start with the control.`,
      ),
    paired.length > 0 && table(["Mean of readers", "Partitioned", "Control", "Paired t-test"], paired),
    table(["Reader", "Kind", "Minutes", ...Object.values(RATES)], each),
  );
}

const refresh = reporting(async () => {
  /** @type {Omit<Api<"Sprints">, "reports"> & {reports: SprintStudy[]}} */
  const { partitions, partitions_counted_at, sprints, reports } = await api("GET", inService("sprints/"));
  const sizes = Object.entries(partitions).map(([name, count]) => badge("info", `${name}: ${count}`));
  redraw(
    byId("partitions"),
    sizes.length ? sizes : "No clips yet. Import an archive, or sign some exams.",
    partitions_counted_at && h("small", {}, `Counted ${when(partitions_counted_at)}.`),
  );
  redraw(
    byId("sprints"),
    sprints.length > 0 &&
      h("div", { class: "card" }, table(["Sprint", "Readers", "Done", "State", "Change"], sprints.map(row))),
  );
  redraw(byId("reports"), reports.map(reportCard));
});

// That a clip is among the flagged tells what the map said, so such a sprint cannot be blind.
const [poolField, blindField] = [byId("pool", HTMLSelectElement), byId("blind", HTMLInputElement)];
const findingsField = byId("findings", HTMLInputElement);
function followPool() {
  const isFlagged = poolField.value === "flagged";
  if (isFlagged === blindField.disabled) return;
  [blindField.checked, findingsField.checked] = [!isFlagged, isFlagged];
  blindField.disabled = findingsField.disabled = isFlagged;
}
poolField.onchange = followPool;
followPool();
onSubmit("options", async (form) => {
  const data = new FormData(form);
  const options = Object.fromEntries(filled(form));
  await api("POST", inService("sprints/"), {
    ...options,
    readers: data.getAll("readers"),
    blind: data.has("blind"),
    findings: data.has("findings"),
    double_read: "adjudicator" in options,
  });
  form.reset(); // A second click must not build a second sprint.
  followPool();
  await refresh();
});
refresh();
setInterval(() => document.hidden || refresh(), 5000);
