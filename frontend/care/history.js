// Who changed the summary, ordered a scan or discharged the patient, and when.
import { api } from "../shared/api.js";
import { button, h } from "../shared/dom.js";
import { typed, when } from "../shared/format.js";
import { dayText } from "./days.js";
import { summaryChanges } from "./summary.js";

const OUTCOMES = {
  due: "still due",
  missed: "missed, and still owed",
  done: "done",
  replaced: "replaced by a later order",
  discharged: "ended by a discharge",
  withdrawn: "withdrawn with its report",
};

/** @param {Api<"CareHistory">} history */
const summaryEntries = ({ summaries }) =>
  summaries.map((summary, index) => ({
    ...summary,
    lines: summaryChanges(summaries[index + 1], summary).map(
      ({ label, text, was }) => `${label}: ${text || "removed"}${was && `\nWas: ${was}`}`,
    ),
  }));

/** @param {Api<"CareHistory">} history */
const scanEntries = ({ orders, cancellations, discharges }) => [
  ...orders.map((each) => ({
    ...each,
    lines: [`Scan for ${dayText(each.due_on)}: ${OUTCOMES[each.state]}. ${each.note}`],
  })),
  ...cancellations.map((each) => ({ ...each, lines: [`No further scan. ${each.note}`] })),
  ...discharges.map((each) => ({
    ...each,
    lines: [`Discharged${each.undone_at ? `, and undone ${when(each.undone_at)}` : ""}. ${each.reason}`],
  })),
];

/** @param {string} patient @param {"summary" | "scans"} what */
export async function showHistory(patient, what) {
  const history = await api("GET", `patients/${patient}/history/`);
  const title = what === "summary" ? "History of the summary" : "History of orders";
  const entries = [...(what === "summary" ? summaryEntries(history) : scanEntries(history))]
    .sort((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at))
    .map(({ author, created_at, lines }) =>
      h("li", {}, h("small", {}, `${when(created_at)} · `, h("bdi", {}, author)), lines.map(typed)),
    );
  const close = button("Close", () => dialog.close());
  const body = entries.length
    ? h("ol", { class: "history" }, entries)
    : h("p", { class: "empty" }, "None yet.");
  const heading = h("div", { class: "actions spread" }, h("h2", {}, title), close);
  const dialog = h("dialog", { "aria-label": title }, h("div", { class: "stack" }, heading, body));
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}
