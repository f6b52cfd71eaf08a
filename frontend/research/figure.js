/** A measure with its interval. @param {Measured | null} measured @param {number} [places] @param {string} [unit] */
export function figure(measured, places = 2, unit = "") {
  if (!measured) return "cannot be told";
  const interval = measured.interval?.map((end) => end.toFixed(places)).join(" to ");
  return `${measured.value.toFixed(places)}${unit}${interval ? ` (${interval})` : ""}`;
}
