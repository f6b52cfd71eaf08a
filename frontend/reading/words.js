// An answer, a physician's or the model's, in a few words.
import { flagInWords, flagsOf } from "../viewer/signs.js";

/** @param {{view: string, grade: number | null, unreadable?: boolean}} answer */
export function inWords({ view, grade, unreadable }) {
  if (unreadable) return "Unreadable";
  if (view === "pleural") return "Pleural view";
  return grade === null ? "" : `Grade ${grade}`;
}

/** @param {string} text */
export const sentence = (text) => text[0].toUpperCase() + text.slice(1);

/** Never a grade that the model did not give, or is unsure of. @param {Prediction | null} prediction */
function verdictInWords(prediction) {
  if (prediction?.abstained) return "no answer";
  if (prediction?.b_lines_unsure) return "unsure of the grade";
  if (prediction?.detail.b_lines?.abstained === "present_but_ungraded") return "B-lines, not graded";
  return (prediction && inWords(prediction).toLowerCase()) || "not analysed";
}

/** @param {Clip} clip */
export function modelGradeInWords(clip) {
  if (clip.withheld) return "Blind: answer first";
  const count = !clip.prediction?.b_lines_unsure && clip.prediction?.b_line_count;
  const counted = count ? ` (${count} B-line${count > 1 ? "s" : ""})` : "";
  return `Model: ${verdictInWords(clip.prediction)}${counted}`;
}

/** With each sign that it points to. @param {Clip} clip */
export const modelInWords = (clip) => [modelGradeInWords(clip), ...flagsOf(clip).map(flagInWords)].join(", ");
