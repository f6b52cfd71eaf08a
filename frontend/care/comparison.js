// The comparison, drafted from signed answers. Only zones that were assessed both times are compared.
import { sum, zonesText } from "./course.js";
import { scanDay } from "./days.js";

/** @typedef {"count" | "grade" | "effusion" | "consolidation"} Key */

/** @param {CoursePoint} now @param {CoursePoint} then @param {Key} key */
const pairs = (now, then, key) =>
  now.zones.flatMap((zone) => {
    const old = then.zones.find(({ name }) => name === zone.name);
    return old && zone[key] !== null && old[key] !== null ? [{ zone, old }] : [];
  });

/** @param {CoursePoint} now @param {CoursePoint} then @param {Key} key @param {string} label */
function total(now, then, key, label) {
  const both = pairs(now, then, key);
  if (!both.length) return [];
  const today = sum(both.map(({ zone }) => Number(zone[key])));
  const before = sum(both.map(({ old }) => Number(old[key])));
  const isAll = [now, then].every(({ zones }) => zones.filter((z) => z[key] !== null).length === both.length);
  return `${label} ${today}, were ${before}${isAll ? "" : ` (in the ${zonesText(both.length)} assessed both times)`}`;
}

/** A finding is new or gone only where it was looked for both times. @param {CoursePoint} now @param {CoursePoint} then @param {"effusion" | "consolidation"} key */
function sign(now, then, key) {
  const size = /** @type {const} */ (`${key}_size`);
  return now.zones.flatMap((zone) => {
    const old = then.zones.find(({ name }) => name === zone.name);
    const [is, was] = [zone[key], old?.[key] ?? null];
    const what = `${is && zone[size] ? `${zone[size]} ` : ""}${key} in ${zone.code}`;
    if (is && was) return old?.[size] ? `${what}, was ${old[size]}` : `${what}, as before`;
    if (is) return was === false ? `new ${what}` : `${what}, not assessed before`;
    if (was) return is === false ? `${what} has gone` : `the earlier ${what} not assessed today`;
    return [];
  });
}

/** @param {Vitals} now @param {Vitals} then */
function vitals(now, then) {
  const parts = [];
  if (now.weight_kg && then.weight_kg) {
    const change = now.weight_kg - then.weight_kg;
    const amount = `${change > 0 ? "up" : "down"} ${Math.abs(change).toFixed(1)} kg`;
    parts.push(`weight ${change ? amount : "unchanged"}`);
  }
  /** @param {Vitals} each */
  const spo2 = (each) => `${each.spo2}%${each.on_oxygen ? " on oxygen" : ""}`;
  if (now.spo2 && then.spo2) parts.push(`SpO₂ ${spo2(now)}, was ${spo2(then)}`);
  if (now.temperature && then.temperature && Math.max(now.temperature, then.temperature) >= 38)
    parts.push(`temperature ${now.temperature.toFixed(1)} °C, was ${then.temperature.toFixed(1)}`);
  return parts;
}

/** @param {CoursePoint} now @param {CoursePoint} then */
export function comparison(now, then) {
  const parts = [
    total(now, then, "count", "B-lines"),
    total(now, then, "grade", "coverage grades"),
    sign(now, then, "effusion"),
    sign(now, then, "consolidation"),
    vitals(now.vitals, then.vitals),
  ].flat();
  if (!parts.length) return "";
  const caution = then.unlike.length ? ` That exam was not like for like: ${then.unlike.join(", ")}.` : "";
  return `Compared with ${scanDay(then.scanned_at)}: ${parts.join("; ")}.${caution}`;
}
