// The probability timeline. The marker moves over it as a plain element, so the chart is drawn once.
import { fill, h } from "../shared/dom.js";
import { chart, token } from "../shared/plotly.js";
import { legendEntry } from "./legend.js";
import { B_LINE_COLOR, hasMap, MAPPED_SIGNS } from "./signs.js";

/** @typedef {{color?: string, width: number, dash?: string}} Stroke */
/** @typedef {{column: string, label: string, color: string, verdict: Pick<Verdict, "span" | "threshold">}} Lane */
/** @typedef {import("./timeline.js").Timeline} Timeline */

/** @type {Record<string, number[]>} */
const DASHES = { dot: [2, 3], dash: [6, 3], dashdot: [7, 2, 2, 2], longdash: [12, 4] };
const SHADE = "rgba(231,237,241,0.13)";
const BETWEEN_LANES = 0.07;
const LABELS_PX = 84;

/** Each frame's value holds until the next. @param {number[]} x @param {string} name @param {number[]} y @param {Stroke} line */
const trace = (x, name, y, line) => ({
  name,
  x,
  y: [...y, y.at(-1)],
  mode: "lines",
  line: { shape: "hv", ...line },
});

/** @param {number[]} x @param {Lane["verdict"]} verdict */
const verdictShapes = (x, { span: [first, last], threshold }) => [
  {
    name: "Deciding run",
    type: "rect",
    x0: x[first],
    x1: x[last + 1],
    y0: 0,
    y1: 1,
    fillcolor: SHADE,
    line: { width: 0 },
    layer: "below",
  },
  {
    name: `Threshold ${threshold}`,
    type: "line",
    x0: 0,
    x1: x.at(-1),
    y0: threshold,
    y1: threshold,
    line: { color: token("quiet"), width: 1, dash: "dot" },
  },
];

/** Plotly's own legend cannot wrap above a chart whose margins are fixed. @param {{name: string, line: Stroke, fillcolor?: string}} drawn */
const entry = ({ name, line, fillcolor }) =>
  legendEntry(name, {
    color: fillcolor ?? line.color,
    width: line.width || 12,
    dash: DASHES[line.dash ?? ""],
  });

/** @param {Timeline} timeline @param {object[]} traces @param {number} duration @param {object} layout @param {object[]} lanes the y-axis of each */
function draw(timeline, traces, duration, layout, lanes) {
  const axis = { gridcolor: token("line"), zeroline: false, fixedrange: true, automargin: false };
  const whole = {
    margin: { l: LABELS_PX, r: 10, t: 10, b: 20, autoexpand: false }, // as .track in viewer.css
    xaxis: { ...axis, range: [0, duration], ticksuffix: " s", anchor: "free", position: 0 },
    ...Object.fromEntries(
      lanes.map((lane, at) => [`yaxis${at ? at + 1 : ""}`, { ...axis, range: [-0.04, 1.04], ...lane }]),
    ),
    showlegend: false,
    ...layout,
  };
  return chart(timeline.chart, traces, whole, { staticPlot: true });
}

/** One model in detail. @param {Timeline} timeline @param {Columns} columns @param {Task} task @param {Verdict} verdict @param {number} duration */
export function drawCurves(timeline, columns, task, verdict, duration) {
  const x = [...columns.time_s, duration];
  const { column, label } = task.curve;
  const traces = [
    trace(x, `${label}, smoothed`, columns[`${column}_smoothed`], { color: token("warn"), width: 3 }),
    trace(x, "Each frame", columns[column], { color: token("quiet"), width: 1 }),
    ...task.otherCurves.map(({ column, label, color, dash }) =>
      trace(x, label, columns[`${column}_smoothed`], { color, dash, width: 1.5 }),
    ),
  ];
  const shapes = verdictShapes(x, verdict);
  fill(timeline.legend, [...traces, ...shapes].map(entry));
  return draw(timeline, traces, duration, { shapes }, [{ tickvals: [0, 0.5, 1] }]);
}

/** Each finding that a model looked for on this clip. @param {Clip} clip @returns {Lane[]} */
export function lanesOf(clip) {
  const { prediction } = clip;
  if (!prediction || prediction.abstained) return [];
  const verdict = prediction.view !== "pleural" && prediction.detail.b_lines;
  const findings = hasMap(clip) && prediction.detail.lung_map?.findings;
  return [
    ...(verdict ? [{ column: "b_lines", label: "B-lines", color: B_LINE_COLOR, verdict }] : []),
    ...(findings
      ? MAPPED_SIGNS.map((sign) => ({ ...sign, column: sign.name, verdict: findings[sign.name] }))
      : []),
  ];
}

/** One curve for each finding, in a lane of its own. @param {Timeline} timeline @param {Columns} columns @param {Lane[]} lanes @param {number} duration */
export function drawFindings(timeline, columns, lanes, duration) {
  const x = [...columns.time_s, duration];
  /** @param {number} at */
  const axisOf = (at) => `y${at ? at + 1 : ""}`;
  const traces = lanes.map(({ column, label, color }, at) => ({
    ...trace(x, label, columns[`${column}_smoothed`], { color, width: 2 }),
    yaxis: axisOf(at),
    fill: "tozeroy",
    fillcolor: `${color}26`,
  }));
  const shapes = lanes.flatMap(({ verdict }, at) =>
    verdictShapes(x, verdict).map((shape) => ({ ...shape, yref: axisOf(at) })),
  );
  const annotations = lanes.map(({ label, color }, at) => ({
    text: label,
    font: { color },
    showarrow: false,
    ...{ xref: "paper", x: 0, xanchor: "right" },
    ...{ yref: axisOf(at), y: 0.5 },
  }));
  const share = (1 + BETWEEN_LANES) / lanes.length;
  const axes = lanes.map((_, at) => ({
    domain: [Math.max(1 - (at + 1) * share + BETWEEN_LANES, 0), 1 - at * share],
    tickvals: [0, 1],
    showticklabels: false,
  }));
  fill(
    timeline.legend,
    [shapes[0], { ...shapes[1], name: "Threshold" }].map(entry),
    h("small", {}, "Each lane is a probability. A low one rules nothing out."),
  );
  return draw(timeline, traces, duration, { shapes, annotations }, axes);
}
