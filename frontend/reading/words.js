// An answer, a physician's or the model's, in a few words.

/** @param {{view: string, grade: number | null, unreadable?: boolean}} answer */
export function inWords({ view, grade, unreadable }) {
  if (unreadable) return "Unreadable";
  if (view === "pleural") return "Pleural view";
  return grade === null ? "" : `Grade ${grade}`;
}

/** Never a grade that the model did not give. @param {Clip} clip */
export function modelInWords({ prediction, withheld }) {
  if (withheld) return "Blind: answer first";
  if (prediction?.abstained) return "Model: no answer";
  if (prediction?.detail.b_lines?.abstained === "present_but_ungraded") return "Model: B-lines, not graded";
  return `Model: ${(prediction && inWords(prediction).toLowerCase()) || "not analysed"}`;
}
