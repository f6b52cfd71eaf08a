// How well physicians agree with the model, and with each other.
import { table } from "../../admin/table.js";
import { badge, button, byId, fill, h, reporting } from "../../shared/dom.js";
import { chart, token } from "../../shared/plotly.js";
import { figure } from "../figure.js";

const MATRICES = [
  { name: "blind", title: "Model against physician, blind", across: "Model" },
  { name: "unblind", title: "Model against physician, not blind", across: "Model" },
  { name: "physicians", title: "Physician against physician", across: "Other physician" },
];

/** @param {DashboardFigures} figures @param {ShowClips} showClips */
export function drawMatrices(figures, showClips) {
  fill(
    byId("agreement"),
    MATRICES.map((matrix) => matrixCard(matrix, figures, showClips)),
  );
}

/** @param {(typeof MATRICES)[number]} matrix @param {DashboardFigures} figures @param {ShowClips} showClips */
function matrixCard({ name, title, across }, { agreement, classes }, showClips) {
  const { unsure, kappa, percent, answers, patients, is_small } = agreement[name];
  const leftOut = unsure.reduce((sum, count) => sum + count, 0);
  const columns = leftOut ? [...classes, "Unsure"] : classes;
  const counts = agreement[name].counts.map((ofRow, row) => [...ofRow, unsure[row]].slice(0, columns.length));
  if (!answers && !leftOut)
    return h(
      "section",
      { class: "card stack" },
      h("h2", {}, title),
      h("p", { class: "empty" }, "No such signed or sprint readings yet."),
    );
  /** @param {number} row @param {number} column */
  const open = (row, column) =>
    showClips(`Physician: ${classes[row]}. ${across}: ${columns[column]}.`, {
      cell: name,
      said: String(row),
      called: String(column),
    });
  const plot = h("div", { class: "matrix", role: "img", "aria-label": `${title}, as in the table below` });
  const labels = columns.map((text) => text.replace("Grade ", ""));
  const cells = {
    type: "heatmap",
    z: counts,
    x: labels,
    y: labels.slice(0, classes.length),
    texttemplate: "%{z}",
    hoverinfo: "none",
    showscale: false,
    zmin: 0,
    xgap: 2,
    ygap: 2,
    colorscale: [
      [0, token("page")],
      [1, token("accent")],
    ],
  };
  const axis = { type: "category", fixedrange: true, showgrid: false, ticks: "" };
  const layout = {
    margin: { l: 64, r: 4, t: 4, b: 40 },
    xaxis: { ...axis, title: { text: across } },
    yaxis: { ...axis, autorange: "reversed", title: { text: "Physician" } },
  };
  queueMicrotask(
    reporting(async () => {
      await chart(plot, [cells], layout);
      /** @type {any} */ (plot).on(
        "plotly_click",
        reporting(({ points }) => open(.../** @type {[number, number]} */ (points[0].pointIndex))),
      );
    }),
  );
  const buttons = counts.map((ofRow, row) => [
    classes[row],
    ...ofRow.map((count, column) => button(String(count), () => open(row, column), "plain")),
  ]);
  return h(
    "section",
    { class: "card stack" },
    h("h2", {}, title),
    h(
      "dl",
      { class: "figures" },
      h("div", {}, h("dt", {}, "Same answer"), h("dd", {}, figure(percent, 0, "%"))),
      h("div", {}, h("dt", {}, "Weighted kappa"), h("dd", {}, figure(kappa))),
    ),
    h("small", {}, `Answers: ${answers}. Patients: ${patients}. `, is_small && badge("warn", "Small sample")),
    leftOut > 0 &&
      h(
        "small",
        {},
        `Left out of these figures, as the model was unsure: ${leftOut} of ${answers + leftOut} answers.`,
      ),
    plot,
    h("details", {}, h("summary", {}, "As a table"), table(["Physician", ...labels], buttons)),
  );
}
