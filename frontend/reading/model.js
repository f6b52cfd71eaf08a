// What the model says of a clip, and what of that one key may accept.
import { flagsOf } from "../viewer/signs.js";
import { inWords } from "./words.js";

/** Why there is no one-key Agree, if there is none. @param {Clip} clip @param {Findings} hers */
export function whyNoAgreeing(clip, hers) {
  const { prediction } = clip;
  if (!prediction || !inWords(prediction))
    return "There is no model result to agree with. Give your own answer.";
  if (prediction.b_lines_unsure) return "The model is unsure. Give your own grade.";
  const open = flagsOf(clip).find((flag) => !flag.isSure && hers[flag.name] === null);
  return open ? `The model is unsure about ${open.word}. Answer that first.` : "";
}

/** Its count, and each sign that it points to, where she has not said otherwise. It rules no sign out.
 * @param {Clip} clip @param {Findings} hers @returns {Partial<Findings>} */
export const agreedFindings = (clip, hers) => ({
  b_line_count: hers.b_line_count ?? clip.prediction?.b_line_count ?? null,
  ...Object.fromEntries(flagsOf(clip).map(({ name }) => [name, hers[name] ?? true])),
});

/** Whether her grade and her count are both the model's. @param {Clip} clip @param {Findings} hers */
export const hasModelsCount = ({ prediction }, { grade, b_line_count }) =>
  b_line_count !== null && b_line_count === prediction?.b_line_count && grade === prediction.grade;
