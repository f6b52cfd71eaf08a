// The probability timeline. The marker moves over it as a plain element, so the chart is drawn once.
import { fill, h } from "../shared/dom.js";
import { chart, token } from "../shared/plotly.js";

/** @typedef {{color?: string, width: number, dash?: string}} Line */

/** @type {Record<string, number[]>} */
const DASHES = { dot: [2, 3], dash: [6, 3], dashdot: [7, 2, 2, 2], longdash: [12, 4] };

/** Plotly's own legend cannot wrap above a chart whose margins are fixed. @param {{name: string, line: Line, fillcolor?: string}} drawn */
function legendEntry({ name, line, fillcolor }) {
  const sample = h("canvas", { width: 26, height: 12 });
  const pen = /** @type {CanvasRenderingContext2D} */ (sample.getContext("2d"));
  Object.assign(pen, { strokeStyle: fillcolor ?? line.color, lineWidth: line.width || sample.height });
  pen.setLineDash(DASHES[line.dash ?? ""] ?? []);
  pen.stroke(new Path2D("M0 6H26"));
  return h("small", {}, sample, " ", name);
}

/** @param {import("./timeline.js").Timeline} timeline @param {Columns} columns @param {Task} task @param {Verdict} verdict @param {number} duration */
export function drawCurves(timeline, columns, task, verdict, duration) {
  const x = [...columns.time_s, duration];
  /** @param {string} name @param {number[]} y @param {Line} line */
  const trace = (name, y, line) => ({
    name,
    x,
    y: [...y, y.at(-1)],
    mode: "lines",
    line: { shape: "hv", ...line },
  });
  const { column, label } = task.curve;
  const traces = [
    trace(`${label}, smoothed`, columns[`${column}_smoothed`], { color: token("warn"), width: 3 }),
    trace("Each frame", columns[column], { color: token("quiet"), width: 1 }),
    ...task.otherCurves.map(({ column, label, color, dash }) =>
      trace(label, columns[`${column}_smoothed`], { color, dash, width: 1.5 }),
    ),
  ];
  const [first, last] = verdict.span;
  const shapes = [
    {
      name: "Deciding run",
      type: "rect",
      x0: x[first],
      x1: x[last + 1],
      y0: 0,
      y1: 1,
      fillcolor: "rgba(255,203,112,0.16)",
      line: { width: 0 },
      layer: "below",
    },
    {
      name: `Threshold ${verdict.threshold}`,
      type: "line",
      x0: 0,
      x1: duration,
      y0: verdict.threshold,
      y1: verdict.threshold,
      line: { color: token("ink"), width: 1, dash: "dot" },
    },
  ];
  fill(timeline.legend, [...traces, ...shapes].map(legendEntry));
  const axis = { gridcolor: token("line"), zeroline: false, fixedrange: true, automargin: false };
  const layout = {
    margin: { l: 34, r: 10, t: 10, b: 20, autoexpand: false }, // as .track in viewer.css
    xaxis: { ...axis, range: [0, duration], ticksuffix: " s" },
    yaxis: { ...axis, range: [-0.02, 1.02], tickvals: [0, 0.5, 1] },
    showlegend: false,
    shapes,
  };
  return chart(timeline.chart, traces, layout, { staticPlot: true });
}
