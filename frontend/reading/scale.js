// How long a pixel is. It is the clip's own scale, or a depth that she types, and never a guess.
import { field, h } from "../shared/dom.js";
import { depthLine, lengthOf } from "../viewer/rays.js";
import { findingsOf } from "./answers.js";
import { room } from "./room.js";

/** @param {Facts} facts @param {Line} line @param {number | undefined} depthMm @returns {Pick<Mark, "mm" | "depth_mm" | "depth_px"> | undefined} */
export function measure(facts, line, depthMm) {
  if (facts.mm_per_px) return { mm: facts.mm_per_px * lengthOf(line) };
  const depth = depthLine(facts);
  if (!depth || !depthMm) return;
  const depth_px = Math.round(lengthOf(depth));
  return { mm: (depthMm / depth_px) * lengthOf(line), depth_mm: depthMm, depth_px };
}

/** @param {number} mm */
export const millimetres = (mm) => `${mm.toFixed(1)} mm`;

export class DepthField {
  input = h("input", { type: "text", inputMode: "decimal", autocomplete: "off", size: 5 });
  element = field("Depth in cm", this.input);

  /** Each clip has its own depth. @param {Clip} clip */
  startOn(clip) {
    const mm = findingsOf(clip).marks.find((mark) => mark.depth_mm)?.depth_mm;
    this.input.value = mm ? String(mm / 10) : "";
  }

  get mm() {
    const [least, most] = room.tables.typed_depth_mm;
    const mm = Math.round(10 * Number(this.input.value.replace(",", ".").replace(/cm\s*$/i, "")));
    return least <= mm && mm <= most ? mm : undefined;
  }

  get prompt() {
    const [least, most] = room.tables.typed_depth_mm.map((mm) => mm / 10);
    return `This clip has no scale. Type the depth that the dotted line spans, as the scanner gave it: ${least} to ${most} cm.`;
  }
}
