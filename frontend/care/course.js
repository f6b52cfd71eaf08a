// The figures that a patient is followed by. What was not assessed is never taken for 0.

/**
 * @typedef {object} Series
 * @property {string} label
 * @property {string} unit
 * @property {number} decimals
 * @property {(point: TrendedExam) => number | null | undefined} value
 * @property {(point: TrendedExam) => TrendedExam["zones"]} [from] the zones that a figure of the lungs rests on
 * @property {number} leastSpan so that a small change does not fill the chart
 */

/** @param {number[]} values */
export const sum = (values) => values.reduce((a, b) => a + b, 0);

/**
 * @param {string} label @param {string} unit @param {"count" | "grade" | "effusion" | "consolidation"} key
 * @param {number} leastSpan @param {boolean} [isMean] @returns {Series}
 */
function ofZones(label, unit, key, leastSpan, isMean = false) {
  /** @param {TrendedExam} point */
  const from = (point) => point.zones.filter((zone) => zone[key] !== null);
  /** @param {TrendedExam} point */
  function value(point) {
    const values = from(point).map((zone) => Number(zone[key]));
    return values.length ? sum(values) / (isMean ? values.length : 1) : null;
  }
  return { label, unit, decimals: isMean ? 1 : 0, value, from, leastSpan };
}

export const LUNG_SERIES = [
  ofZones("B-lines", "counted", "count", 6),
  ofZones("Mean grade", "of 3", "grade", 3, true),
  ofZones("Fluid", "zones", "effusion", 2),
  ofZones("Consolidation", "zones", "consolidation", 2),
];

const VITAL_SPANS = /** @type {const} */ ({ weight_kg: 3, spo2: 6, systolic: 30, pulse: 20, temperature: 2 });

/** @param {Tables} tables @returns {Series[]} */
export const vitalSeries = ({ measures }) =>
  Object.entries(VITAL_SPANS).map(([name, leastSpan]) => ({
    ...measures[name],
    leastSpan,
    value: (point) => point.vitals[/** @type {MeasureName} */ (name)],
  }));

/** The exams that were not withdrawn, oldest first. @param {RecordExam[]} exams @returns {CoursePoint[]} */
export const pointsOf = (exams) =>
  exams
    .filter((exam) => !exam.withdrawn_at)
    .map(({ id, scanned_at, vitals, unlike, report }) => ({
      id,
      scanned_at,
      vitals,
      unlike,
      zones: report?.zones ?? [],
      isSigned: Boolean(report),
    }))
    .reverse();

/** @param {number} count */
export const zonesText = (count) => `${count} zone${count === 1 ? "" : "s"}`;
