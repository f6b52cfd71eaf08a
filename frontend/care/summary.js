// The standing summary's fields, in the order in which they are shown.

export const SUMMARY_FIELDS = /** @type {const} */ ([
  { name: "diagnosis", label: "Diagnosis", most: 1000, rows: 2 },
  { name: "medication", label: "Medication", most: 2000, rows: 4 },
  { name: "allergies", label: "Allergies", most: 500, rows: 2 },
  { name: "dry_weight_kg", label: "Dry weight", most: 12, rows: 0 },
  { name: "phone", label: "Phone", most: 60, rows: 0 },
]);

/** @param {Summary | null | undefined} summary */
export const summaryLines = (summary) =>
  SUMMARY_FIELDS.map(({ name, label }) => {
    const value = summary?.[name] ?? "";
    return { name, label, text: typeof value === "number" ? `${value.toFixed(1)} kg` : value };
  });

/** @param {Summary | null | undefined} before @param {Summary} after */
export function summaryChanges(before, after) {
  const old = summaryLines(before);
  return summaryLines(after)
    .map((line, index) => ({ ...line, was: old[index].text }))
    .filter(({ text, was }) => text !== was);
}
