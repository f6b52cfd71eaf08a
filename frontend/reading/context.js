// Who the patient is, why the exam is here, and how it compares with the earlier ones.
import { changeList } from "../reports/findings.js";
import { api } from "../shared/api.js";
import { badge, byId, checkbox, fill, h, redraw, reporting } from "../shared/dom.js";
import { identity, priorityBadge, when } from "../shared/format.js";
import { chart, token } from "../shared/plotly.js";
import { room, whenMoving } from "./room.js";

/** A jump to the anchor would add to the history, where each entry is an exam. @param {Event} event */
function showCorrections(event) {
  event.preventDefault();
  byId("corrections").scrollIntoView();
}

/** @param {Correction[]} corrections */
function drawCorrections(corrections) {
  const entries = corrections.map((correction) =>
    h(
      "li",
      {},
      correction.awaits_addendum && badge("warn", "Awaits an addendum"),
      changeList(correction),
      h("small", {}, h("bdi", {}, correction.author), `, ${when(correction.created_at)}`),
    ),
  );
  redraw(
    byId("corrections"),
    entries.length > 0 && [h("h2", {}, "Corrections"), h("ul", { class: "entries" }, entries)],
  );
}

/** @param {Reading} reading */
function drawFacts({ exam, vital_lines, priority, reasons }) {
  redraw(byId("patient"), identity(exam.patient));
  redraw(
    byId("reasons"),
    priorityBadge(priority),
    h("span", {}, reasons.join(" · ")),
    exam.signed_at && badge("ok", "✓ Signed"),
    exam.corrections.length > 0 &&
      h(
        "a",
        { href: "#corrections", "data-key": "corrections", onclick: showCorrections },
        "Corrected: see the old values",
      ),
  );
  const onchange = reporting((event) =>
    api("PATCH", `patients/${exam.patient.id}/`, { spo2_scale_2: event.target.checked }),
  );
  /** @param {string} label @param {string} text */
  const line = (label, text) =>
    h(
      "p",
      {},
      h("strong", {}, `${label} `),
      text ? h("bdi", { class: "typed" }, text) : h("span", { class: "quiet" }, "Not recorded"),
    );
  fill(
    byId("facts"),
    line("Indication", exam.indication),
    line("History", exam.history),
    line("Vital signs", vital_lines.join(" · ")),
    line("Position", room.tables.positions[exam.position]),
    h(
      "small",
      {},
      `${room.tables.protocols[exam.protocol].name}, by ${exam.operator}, ${when(exam.scanned_at)}`,
    ),
    checkbox("Use SpO₂ scale 2 in this patient’s later exams", {
      checked: exam.patient.spo2_scale_2,
      "data-key": "scale-2",
      onchange,
    }),
  );
}

/** @param {TrendPoint[]} points */
async function drawTrend(points) {
  const unlike = points.filter((point) => point.not_comparable.length);
  const notes = unlike
    .slice(-3)
    .map((point) =>
      h(
        "small",
        {},
        `✕ ${when(point.scanned_at)} is not comparable: ${point.not_comparable.join(", ")}.`,
        h("br"),
      ),
    );
  byId("trend").hidden = points.length < 2;
  redraw(
    byId("trend-notes"),
    points.length < 2
      ? h("p", { class: "empty" }, "This is the patient’s first exam.")
      : [h("small", {}, "Coverage is the mean grade of signed reports.", h("br")), notes],
  );
  if (points.length < 2) return;
  const series = /** @type {const} */ ([
    ["mean_grade", "Coverage", "warn"],
    ["weight_kg", "kg", "accent"],
    ["spo2", "SpO₂ %", "ok"],
  ]);
  const x = points.map((point) => new Date(point.scanned_at));
  const traces = series.map(([key, name, colour], row) => {
    const symbol = points.map((point) => (row === 0 && point.not_comparable.length ? "x" : "circle"));
    return {
      name,
      x,
      y: points.map((point) => point[key]),
      yaxis: `y${row ? row + 1 : ""}`,
      mode: "lines+markers",
      cliponaxis: false,
      line: { color: token(colour) },
      marker: { size: 9, symbol },
    };
  });
  const axis = { gridcolor: token("line"), zeroline: false, fixedrange: true, nticks: 3 };
  const axes = series.map(([, text], row) => [
    `yaxis${row ? row + 1 : ""}`,
    { ...axis, title: { text, font: { size: 11 } }, range: row ? undefined : [0, 3] },
  ]);
  const layout = {
    grid: { rows: 3, columns: 1 },
    showlegend: false,
    margin: { l: 50, r: 12, t: 8, b: 34 },
    xaxis: { ...axis, nticks: 5 },
  };
  // Parsing Plotly stalls the page, so the clips start first.
  await Promise.race([whenMoving(), new Promise((resolve) => setTimeout(resolve, 1500))]);
  if (points === room.reading.trend)
    await chart(byId("trend"), traces, { ...layout, ...Object.fromEntries(axes) });
}

export function drawContext() {
  drawFacts(room.reading);
  drawCorrections(room.reading.exam.corrections);
  return drawTrend(room.reading.trend);
}
