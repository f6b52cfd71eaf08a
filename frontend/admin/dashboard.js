import { api, coalesced } from "../shared/api.js";
import { badge, button, byId, fill, h, reporting } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { chart, token } from "../shared/plotly.js";
import { figure, filled, table } from "./parts.js";

const MATRICES = {
  blind: ["Model against physician, blind", "Model"],
  unblind: ["Model against physician, not blind", "Model"],
  physicians: ["Physician against physician", "Other physician"],
};
const RATES = { implausible: "Heatmaps not plausible", retaken: "Retaken", abstained: "Abstained on" };
/** @type {any} */ const form = byId("terms");
/** @param {Record<string, string | number>} [more] */
const query = (more = {}) =>
  new URLSearchParams(/** @type {any} */ ({ ...Object.fromEntries(filled(form)), ...more }));

/** @param {string} title @param {Record<string, string | number>} cell @param {number} [page] */
async function showClips(title, cell, page = 0) {
  const { clips, more } = await api("GET", `dashboard/clips/?${query({ ...cell, page })}`);
  const links = clips.map((/** @type {any} */ clip) =>
    h(
      "a",
      { href: `/clips/${clip.id}/` },
      h("img", { src: `/api/clips/${clip.id}/poster/`, alt: "", loading: "lazy" }),
      h("small", {}, `${clip.zone} ${when(clip.created_at)}`),
      clip.answers.map((/** @type {any} */ { reader, said, source, blind }) =>
        h(
          "small",
          { class: "line" },
          h("bdi", {}, reader),
          ": ",
          h("strong", {}, said),
          source !== "clinical" && `, ${source}`,
          blind && ", blind",
        ),
      ),
    ),
  );
  const turn = (/** @type {string} */ label, /** @type {number} */ by) =>
    button(label, () => showClips(title, cell, page + by));
  fill(
    byId("behind"),
    h("h2", {}, title),
    links.length ? h("div", { class: "thumbs" }, links) : h("p", { class: "empty" }, "No clips."),
    h("div", { class: "actions" }, page > 0 && turn("Previous", -1), more && turn("Next", 1)),
  );
  byId("behind").hidden = false;
  byId("behind").focus();
}

/** @param {string} name @param {any} found @param {string[]} classes */
function matrixCard(name, { counts, kappa, percent, answers, patients, is_small }, classes) {
  const [title, across] = MATRICES[/** @type {keyof typeof MATRICES} */ (name)];
  if (!answers)
    return h(
      "section",
      { class: "card stack" },
      h("h2", {}, title),
      h("p", { class: "empty" }, "No such signed or sprint readings yet."),
    );
  /** @param {number} said @param {number} called */
  const open = (said, called) =>
    showClips(`Physician: ${classes[said]}. ${across}: ${classes[called]}.`, { cell: name, said, called });
  const plot = h("div", { class: "matrix", role: "img", "aria-label": `${title}, as in the table below` });
  const labels = classes.map((text) => text.replace("Grade ", ""));
  const cells = {
    type: "heatmap",
    z: counts,
    x: labels,
    y: labels,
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
  /** @type {number[][]} */ const rows = counts;
  const buttons = rows.map((row, said) => [
    classes[said],
    ...row.map((count, called) => button(String(count), () => open(said, called), "plain")),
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
    plot,
    h("details", {}, h("summary", {}, "As a table"), table(["Physician", ...labels], buttons)),
  );
}

/** @param {[string, any][]} months */
function drawMonths(months) {
  /** @param {string} month @param {string} cell @param {string} title @param {any} found @param {string} text */
  const figureOf = (month, cell, title, found, text) => [
    button(text, () => showClips(`${title}, ${month}`, { cell, month }), "plain"),
    found.is_small && h("small", {}, " small sample"),
  ];
  const rows = months.map(([month, found]) => [
    month,
    ...Object.entries(RATES).map(([key, title]) => {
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
      ? table(["Month", ...Object.values(RATES), "Median time to signing"], rows.reverse())
      : h("p", { class: "empty" }, "No clips yet."),
  );
  byId("rates").hidden = months.length < 2;
  if (months.length < 2) return;
  const traces = Object.entries(RATES).map(([key, name], at) => {
    const y = months.map(([, found]) => found[key] && found[key].count / found[key].of);
    return {
      name,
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

/** @param {HTMLSelectElement} select @param {string[]} values */
function offer(select, values) {
  for (const value of values)
    if (![...select.options].some((option) => option.value === value)) select.append(h("option", {}, value));
}

let [timer, drawn] = [0, ""];
/** @param {boolean} [isWaiting] for a recount, which ends the waiting even if more has happened since */
async function load(isWaiting) {
  clearTimeout(timer);
  const found = await api("GET", `dashboard/?${query()}`);
  const { classes, agreement, months, models, counted_at } = found;
  const edition = `${query()} ${counted_at}`;
  const isNew = edition !== drawn;
  drawn = edition;
  const waits = found.is_recounting && !(isWaiting && isNew);
  if (waits)
    timer = setTimeout(
      reporting(() => load(true)),
      3000,
    );
  byId("counted").hidden = !found.is_recounting;
  byId("counted").textContent =
    `Counted ${when(counted_at)}.${waits ? " Newer figures are on their way." : ""}`;
  if (!isNew) return;
  offer(form.elements.model, models);
  offer(form.elements.month, Object.keys(months).sort());
  if (!isWaiting) byId("behind").hidden = true;
  fill(
    byId("agreement"),
    Object.keys(MATRICES).map((name) => matrixCard(name, agreement[name], classes)),
  );
  await drawMonths(Object.entries(months).sort(([one], [other]) => one.localeCompare(other)));
}

form.onchange = coalesced(reporting(() => load()));
form.onchange();
