// The signs that the lung map may point to. It never says that there is none.

/** `word` is the model's, and also what a caliper on that sign measures. */
export const MAPPED_SIGNS = /** @type {const} */ ([
  { name: "effusion", word: "fluid", label: "Fluid", color: "#5fd0ff" },
  { name: "consolidation", word: "consolidation", label: "Consolidation", color: "#ff8fd0" },
]);
export const B_LINE_COLOR = "#ffcb70";

/** A clip that the models abstained on shows the map only if that flagged something. @param {Clip} clip */
export const hasMap = (clip) =>
  Boolean(clip.prediction?.lung_map_model && (!clip.prediction.abstained || flagsOf(clip).length));

/** Those that it points to, or is unsure of. @param {Clip} clip */
export function flagsOf({ prediction }) {
  const findings = prediction?.detail.lung_map?.findings;
  if (!findings) return [];
  return MAPPED_SIGNS.filter(({ name }) => findings[name].present ?? !prediction.abstained).map((sign) => ({
    ...sign,
    isSure: findings[sign.name].present === true,
    keyFrame: findings[sign.name].key_frame,
  }));
}

/** @param {ReturnType<typeof flagsOf>[number]} flag */
export const flagInWords = ({ word, isSure }) => `${isSure ? "possible" : "unsure about"} ${word}`;
