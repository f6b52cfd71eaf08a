// One small chart for each figure, on one time axis. They are drawn here, as Plotly is too heavy for a phone.
import { h } from "../shared/dom.js";
import { LUNG_SERIES, vitalSeries, zonesText } from "./course.js";
import { scanDay } from "./days.js";

/** @typedef {import("./course.js").Series} Series */
/** @typedef {{point: TrendedExam, value: number, isUnlike: boolean}} Mark */

const CROWDED = 25;
const MOST_NOTES = 10;

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...(Node | string)} children */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** A figure of the lungs is unlike the latest if its exam is, or if it rests on other zones. @param {Series} series @param {TrendedExam[]} points @returns {Mark[]} */
function marksOf({ value, from }, points) {
  const known = points.filter((point) => typeof value(point) === "number");
  const places = known.map((point) => String(from?.(point).map((zone) => zone.name)));
  return known.map((point, index) => ({
    point,
    value: Number(value(point)),
    isUnlike: Boolean(from) && (point.unlike.length > 0 || places[index] !== places.at(-1)),
  }));
}

/** @param {Series} series @param {Mark[]} marks @param {TrendedExam[]} points @param {string} current @param {number} [aim] */
function plot(series, marks, points, current, aim) {
  const [first, last] = [points[0], points[points.length - 1]].map((point) => Date.parse(point.scanned_at));
  const values = [...marks.map((mark) => mark.value), ...(aim ? [aim] : []), ...(series.from ? [0] : [])];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const span = Math.max(high - low, series.leastSpan);
  const bottom = series.from ? 0 : (low + high - span) / 2;
  /** @param {number} value */
  const y = (value) => `${88 - (76 * (value - bottom)) / span}%`;
  /** @param {Mark} mark */
  const x = ({ point }) =>
    `${last > first ? 5 + (90 * (Date.parse(point.scanned_at) - first)) / (last - first) : 50}%`;
  /** @param {Mark} mark */
  const words = ({ point, value, isUnlike }) =>
    `${scanDay(point.scanned_at)}: ${value.toFixed(series.decimals)}${isUnlike ? ", unlike the others" : ""}`;
  const lines = marks.slice(1).map((mark, index) => {
    const before = marks[index];
    const ends = { x1: x(before), y1: y(before.value), x2: x(mark), y2: y(mark.value) };
    return svg("line", { ...ends, class: mark.isUnlike || before.isUnlike ? "unlike" : "" });
  });
  const dots = marks.map((mark) => {
    const title = svg("title", {}, words(mark));
    if (mark.isUnlike) return svg("text", { x: x(mark), y: y(mark.value) }, "✕", title);
    const isCurrent = mark.point.id === current;
    const look = { r: isCurrent ? 5 : marks.length > CROWDED ? 1.5 : 3.5, class: isCurrent ? "current" : "" };
    return svg("circle", { cx: x(mark), cy: y(mark.value), ...look }, title);
  });
  const rule = aim ? [svg("line", { x1: 0, x2: "100%", y1: y(aim), y2: y(aim), class: "aim" })] : [];
  const label = `${series.label}. ${marks.map(words).join("; ")}`;
  return svg("svg", { role: "img", "aria-label": label }, ...rule, ...lines, ...dots);
}

/** @param {Series} series @param {TrendedExam[]} points @param {string} current @param {number} [aim] */
function tile(series, points, current, aim) {
  const marks = marksOf(series, points);
  if (!marks.length) return null;
  const index = marks.findIndex((mark) => mark.point.id === current);
  const at = index < 0 ? marks.length - 1 : index;
  const [now, before] = [marks[at], marks[at - 1]];
  const zones = series.from?.(now.point).length;
  const unit = !zones ? series.unit : `${series.unit === "zones" ? "of" : "in"} ${zonesText(zones)}`;
  const more = [
    now.point.id !== current && scanDay(now.point.scanned_at),
    before && `was ${before.value.toFixed(series.decimals)}${before.isUnlike ? " ✕" : ""}`,
    aim && `dry ${aim.toFixed(1)}`,
  ];
  return h(
    "figure",
    { class: "trend", "data-series": series.label },
    h(
      "figcaption",
      {},
      h("span", {}, series.label),
      h("span", {}, h("strong", {}, now.value.toFixed(series.decimals)), " ", h("small", {}, unit)),
      h("small", {}, more.filter(Boolean).join(" · ") || "no earlier value"),
    ),
    plot(series, marks, points, current, aim),
  );
}

/**
 * @param {TrendedExam[]} points @param {Tables} tables @param {Summary | null} summary
 * @param {string} [current] the exam whose figures are written out
 */
export function trends(points, tables, summary, current = points.at(-1)?.id ?? "") {
  const aims = { [tables.measures.weight_kg.label]: summary?.dry_weight_kg ?? undefined };
  const all = [...LUNG_SERIES, ...vitalSeries(tables)];
  const tiles = all.flatMap((series) => tile(series, points, current, aims[series.label]) ?? []);
  if (!tiles.length) return h("p", { class: "empty" }, "Nothing has been measured or signed yet.");
  const days = [...new Set([points[0], points[points.length - 1]].map((each) => scanDay(each.scanned_at)))];
  const hasUnlike = LUNG_SERIES.some((series) => marksOf(series, points).some((mark) => mark.isUnlike));
  return [
    h("div", { class: "trends" }, tiles),
    h(
      "small",
      {},
      `${days.join(" to ")}.`,
      hasUnlike && " ✕ is not like for like: another protocol or position, or other zones assessed.",
      unlikeNotes(points),
    ),
  ];
}

/** @param {TrendedExam[]} points */
const unlikeNotes = (points) =>
  points
    .filter((point) => point.unlike.length && point.zones.length)
    .slice(-MOST_NOTES)
    .map((point) => ` ${scanDay(point.scanned_at)}: ${point.unlike.join(", ")}.`);
