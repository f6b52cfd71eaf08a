import { api } from "../shared/api.js";
import { badge, button, byId, fill, h, note, reporting } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { filled, onSubmit, SERVICE, table } from "./parts.js";

const RATES = {
  relevant_labels_an_hour: "Relevant labels an hour",
  skips_an_hour: "Skips an hour",
  minutes_skipping_an_hour: "Minutes skipping, an hour",
};
const FEW_READERS = 5;

/** @param {any} sprint */
function row({ id, name, pool, view, blind, double_read, readers, progress, is_open }) {
  return [
    h(
      "span",
      { class: "identity" },
      h("bdi", {}, name),
      h(
        "small",
        {},
        [pool, view, blind && "blind", double_read && "double read"].filter(Boolean).join(" · "),
      ),
    ),
    readers.join(", "),
    [
      `${progress.done} of ${progress.clips} `,
      progress.disputed > 0 && badge("warn", `${progress.disputed} to adjudicate`),
    ],
    is_open
      ? ["Open ", button("Close it", () => api("POST", `sprints/${id}/close/`).then(refresh), "plain")]
      : "Closed",
  ];
}

/** @param {any} report */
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
    Object.entries(/** @type {any} */ (arms)).map(([arm, rates]) => [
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
  const { partitions, partitions_counted_at, sprints, reports } = await api("GET", `${SERVICE}sprints/`);
  const sizes = Object.entries(partitions).map(([name, count]) => badge("info", `${name}: ${count}`));
  fill(
    byId("partitions"),
    sizes.length ? sizes : "No clips yet. Import an archive, or sign some exams.",
    partitions_counted_at && h("small", {}, `Counted ${when(partitions_counted_at)}.`),
  );
  fill(
    byId("sprints"),
    sprints.length > 0 &&
      h("div", { class: "card" }, table(["Sprint", "Readers", "Done", "State"], sprints.map(row))),
  );
  fill(byId("reports"), reports.map(reportCard));
});

onSubmit("terms", async (form) => {
  const [data, terms] = [new FormData(form), Object.fromEntries(filled(form))];
  await api("POST", `${SERVICE}sprints/`, {
    ...terms,
    readers: data.getAll("readers"),
    blind: data.has("blind"),
    double_read: "adjudicator" in terms,
  });
  await refresh();
});
refresh();
setInterval(() => document.hidden || refresh(), 5000);
