/** A measure with its interval. @param {Measured | null} measured @param {number} [places] @param {string} [unit] */
export function figure(measured, places = 2, unit = "") {
  if (!measured) return "cannot be told";
  // Resampling gives no width where every patient was alike, which is not certainty.
  const [low, high] = measured.interval ?? [0, 0];
  const interval = low < high && `${low.toFixed(places)} to ${high.toFixed(places)}`;
  return `${measured.value.toFixed(places)}${unit}${interval ? ` (${interval})` : ""}`;
}
