// Dates are written with the month as a word, so that nobody has to guess their order.
import { badge, h } from "./dom.js";

const PRIORITIES = /** @type {const} */ ([
  ["info", "Routine"],
  ["warn", "Soon"],
  ["bad", "Urgent"],
  ["bad", "Emergency"],
]);
const DAY = /** @type {const} */ ({ day: "numeric", month: "short", year: "numeric" });

/** @param {string} moment */
export const when = (moment) =>
  new Date(moment).toLocaleString("en-GB", { ...DAY, hour: "2-digit", minute: "2-digit" });

/** @param {Identity} patient */
export const born = ({ birth_date }) =>
  birth_date
    ? `born ${new Date(birth_date).toLocaleDateString("en-GB", { ...DAY, timeZone: "UTC" })}`
    : "date of birth unknown";

/** The two identifiers. @param {Identity & {identifier?: string}} patient */
export const identity = (patient) =>
  h(
    "span",
    { class: "identity" },
    h("bdi", {}, patient.name),
    " ",
    h("small", {}, born(patient), patient.identifier && [" · ", h("bdi", {}, patient.identifier)]),
  );

/** A user's text exactly as typed: its tabs and lines kept, and each line in its own direction. @param {string} text */
export const typed = (text) => h("p", { class: "typed", dir: "auto" }, text);

/** @param {number} priority */
export const priorityBadge = (priority) => badge(PRIORITIES[priority][0], PRIORITIES[priority][1]);

/** @param {string} moment */
export function since(moment) {
  const minutes = Math.max(Math.floor((Date.now() - Date.parse(moment)) / 60000), 0);
  if (minutes < 60) return `${minutes} min`;
  return minutes < 2880 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} days`;
}

/** What a clip that cannot be played yet is waiting for. @param {Pick<Clip, "stage">} clip */
export const progress = (clip) =>
  clip.stage ? `${clip.stage[0].toUpperCase()}${clip.stage.slice(1)}…` : "Waiting its turn…";
