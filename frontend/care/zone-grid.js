// Zones by date, with the vital signs under them. A row is a place on the chest, whatever its code was.
import { h } from "../shared/dom.js";
import { vitalSeries } from "./course.js";
import { scanDay, scanTime } from "./days.js";

/** @param {CoursePoint} point @param {string} place */
function zoneCell(point, place) {
  const zone = point.zones.find(({ name }) => name === place);
  // A clip that could not be graded may still have shown a sign.
  const signs = zone?.signs.map((sign) => h("span", { class: "sign" }, sign));
  if (!zone || zone.limitation) {
    const why = zone?.limitation ?? (point.isSigned ? "not in this protocol" : "not signed");
    return h("td", { class: "quiet", title: why }, "–", h("span", { class: "unseen" }, why), signs);
  }
  return h(
    "td",
    { class: `grade-${zone.grade ?? "none"}`, title: zone.findings.join("\n") },
    zone.grade === null ? h("small", {}, "Pleural") : h("strong", {}, zone.grade),
    zone.count !== null && h("small", {}, ` (${zone.count})`),
    signs,
  );
}

/** @param {CoursePoint} point @param {(exam: string) => string} addressOf */
const dateCell = ({ id, scanned_at, unlike, isSigned }, addressOf) =>
  h(
    "th",
    { scope: "col" },
    h("a", { href: addressOf(id) }, scanDay(scanned_at), h("small", {}, scanTime(scanned_at))),
    !isSigned && h("small", {}, "Not signed"),
    isSigned && unlike.length > 0 && h("small", { class: "unlike" }, `✕ ${unlike.join(", ")}`),
  );

/** @param {CoursePoint[]} points @param {Tables} tables @param {(exam: string) => string} addressOf */
export function zoneGrid(points, tables, addressOf) {
  // The latest exam's code wins.
  const byPlace = new Map(points.flatMap((point) => point.zones).map((zone) => [zone.name, zone]));
  const places = [...byPlace.values()].sort(
    (a, b) => b.side.localeCompare(a.side) || a.code.localeCompare(b.code),
  );
  /** @param {import("../shared/dom.js").Child} label @param {(point: CoursePoint) => Node} cell */
  const row = (label, cell) => h("tr", {}, h("th", { scope: "row" }, label), points.map(cell));
  const zones = places.map(({ code, name }) =>
    row([code, " ", h("small", {}, name)], (point) => zoneCell(point, name)),
  );
  const vitals = vitalSeries(tables).map(({ label, unit, decimals, value }) =>
    row([label, " ", h("small", {}, unit)], (point) => h("td", {}, value(point)?.toFixed(decimals) ?? "–")),
  );
  const dates = points.map((point) => dateCell(point, addressOf));
  return h(
    "table",
    { class: "course" },
    h("thead", {}, h("tr", {}, h("th", { scope: "col" }, "Zone"), dates)),
    h("tbody", {}, zones),
    h("tbody", {}, vitals),
  );
}
