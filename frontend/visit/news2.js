// NEWS2 with no signal. The bands are the server's own table, and a test holds the two sums equal.

/** @type {MeasureName[]} */
const SCORED = ["breaths", "spo2", "systolic", "pulse", "temperature"];

/** @param {News2Table} table @param {Vitals} vitals @param {boolean} scale2 */
export function news2(table, vitals, scale2) {
  const points = [];
  for (const sign of SCORED) {
    const value = vitals[sign];
    const bands = scale2 && sign === "spo2" ? `spo2_scale_2_${vitals.on_oxygen ? "oxygen" : "air"}` : sign;
    if (typeof value !== "number") continue;
    points.push(table.bands[bands].find(([top]) => top === null || value <= top)?.[1] ?? 0);
  }
  if (typeof vitals.on_oxygen === "boolean") points.push(vitals.on_oxygen ? table.oxygen : 0);
  if (vitals.consciousness) points.push(vitals.consciousness === "alert" ? 0 : table.not_alert);
  const total = points.reduce((sum, each) => sum + each, 0);
  const level = total >= table.emergency_from ? 3 : total >= table.urgent_from ? 2 : +points.includes(3);
  let text = `NEWS2 ${total}, ${table.levels[level]}`;
  if (points.length < 7) text = points.length ? `NEWS2 at least ${total}, incomplete` : "NEWS2 not recorded";
  return { level, text };
}

/** What may follow a number, by its measure's unit. Any other unit, such as lb or °F, is refused.
 * @type {Record<string, RegExp>} */
const UNITS = {
  "a minute": /^(bpm|\/ ?min|(a|per) min(ute)?)$/,
  "%": /^[%٪]$/,
  mmHg: /^(\/ ?\d{1,3})? ?(mm ?hg)?$/,
  "°C": /^[°o]? ?c?$/,
  kg: /^kg$/,
};

/**
 * A number as it is typed: with a comma or a point, its unit, and in Arabic or full-width digits too.
 * @param {string} typed @param {Measure} measure
 * @returns {{value?: number, error?: string, warning?: string}}
 */
export function readMeasure(typed, { possible, usual, decimals, unit }) {
  const text = typed
    .normalize("NFKC")
    .trim()
    .replace(/[٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replace(/[,٫]/, ".");
  if (!text) return {};
  const [, number, rest] = text.toLowerCase().match(/^(\d+\.?\d*)\s*(.*)$/) ?? [];
  if (!number || (rest && !UNITS[unit]?.test(rest))) return { error: `Type one number (${unit}).` };
  const value = Math.round(Number(number) * 10 ** decimals) / 10 ** decimals;
  if (value < possible[0] || value > possible[1]) {
    return { error: `Not possible. It must be ${possible[0]} to ${possible[1]} ${unit}.` };
  }
  return { value, warning: value < usual[0] || value > usual[1] ? "Unusual: check it" : undefined };
}
