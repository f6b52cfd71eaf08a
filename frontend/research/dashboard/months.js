// The service's rates by month, as a table and a chart.
import { table } from "../../admin/table.js";
import { button, byId, fill, h } from "../../shared/dom.js";
import { chart } from "../../shared/plotly.js";

/** @type {{key: RateName, title: string}[]} */
const RATES = [
  { key: "implausible", title: "Heatmaps not plausible" },
  { key: "retaken", title: "Retaken" },
  { key: "abstained", title: "Abstained on" },
];

/** @param {DashboardFigures} figures @param {ShowClips} showClips */
export function drawMonths(figures, showClips) {
  const months = Object.entries(figures.months).sort(([one], [other]) => one.localeCompare(other));
  /** @param {string} month @param {string} cell @param {string} title @param {{is_small: boolean}} found @param {string} text */
  const figureOf = (month, cell, title, found, text) => [
    button(text, () => showClips(`${title}, ${month}`, { cell, month }), "plain"),
    found.is_small && h("small", {}, " small sample"),
  ];
  const rows = months.map(([month, found]) => [
    month,
    ...RATES.map(({ key, title }) => {
      const rate = found[key];
      return rate
        ? figureOf(
            month,
            key,
            title,
            rate,
            `${Math.round((100 * rate.count) / rate.of)}% (${rate.count} of ${rate.of})`,
          )
        : "No data";
    }),
    found.signed
      ? figureOf(
          month,
          "signed",
          "Signed",
          found.signed,
          `${Math.round(found.signed.median_minutes)} min (exams: ${found.signed.of})`,
        )
      : "No data",
  ]);
  fill(
    byId("months"),
    rows.length
      ? table(["Month", ...RATES.map((rate) => rate.title), "Median time to signing"], rows.reverse())
      : h("p", { class: "empty" }, "No clips yet."),
  );
  byId("rates").hidden = months.length < 2;
  if (months.length < 2) return;
  const traces = RATES.map(({ key, title }, at) => {
    const y = months.map(([, found]) => found[key]).map((rate) => rate && rate.count / rate.of);
    return {
      name: title,
      x: months.map(([month]) => month),
      y,
      mode: "lines+markers",
      marker: { symbol: at, size: 8 },
    };
  });
  return chart(byId("rates"), traces, {
    margin: { l: 40, r: 8, t: 8, b: 28 },
    xaxis: { type: "category" },
    yaxis: { tickformat: ".0%", rangemode: "tozero" },
    legend: { orientation: "h", y: 1.15 },
  });
}
