// The lung map's outlines, drawn the same way on a tile and in the large view.
import { h } from "../shared/dom.js";
import { toggleButton } from "../shared/toggle.js";
import { pixelOf } from "./framing.js";
import { B_LINE_COLOR, MAPPED_SIGNS } from "./signs.js";
import { legendEntry } from "./legend.js";

const WIDTH_PX = 1.25;
const [FLUID, CONSOLIDATION] = MAPPED_SIGNS;
/** @type {{name: keyof Outlines[number], label: string, color: string, dash: number[], isAnatomy?: true}[]} */
const KINDS = [
  { name: "pleural_line", label: "Pleural line", color: "#7fdca4", dash: [] },
  { name: "b_lines", label: "B-lines", color: B_LINE_COLOR, dash: [9, 3] },
  { name: "effusion", label: "Possible fluid", color: FLUID.color, dash: [] },
  { name: "consolidation", label: "Possible consolidation", color: CONSOLIDATION.color, dash: [4, 3] },
  { name: "organ", label: "Liver or spleen", color: "#c9b8ff", dash: [1, 4], isAnatomy: true },
  { name: "rib_shadows", label: "Rib shadow", color: "#8b9aa6", dash: [1, 4], isAnatomy: true },
];

/** One switch for every clip on the page. It fires "outlines" on the document. */
let areOn = true;
export const outlinesAreOn = () => areOn;

export function toggleOutlines() {
  areOn = !areOn;
  document.dispatchEvent(new Event("outlines"));
}

export const outlinesButton = () => toggleButton("Outlines", areOn, toggleOutlines);

/** @param {boolean} withAnatomy */
const kindsShown = (withAnatomy) => KINDS.filter((kind) => withAnatomy || !kind.isAnatomy);

/** @param {{withAnatomy: boolean}} options */
export const outlinesLegend = ({ withAnatomy }) =>
  h(
    "span",
    { class: "legend" },
    kindsShown(withAnatomy).map(({ label, ...line }) => legendEntry(label, line)),
  );

/** @param {CanvasRenderingContext2D} pen in the clip's pixels @param {Outlines[number] | undefined} frame @param {{withAnatomy: boolean}} options */
export function strokeOutlines(pen, frame, { withAnatomy }) {
  const pixel = pixelOf(pen); // They stay thin at any zoom.
  pen.lineWidth = WIDTH_PX * pixel;
  pen.lineJoin = "round";
  for (const { name, color, dash } of kindsShown(withAnatomy).reverse()) {
    pen.strokeStyle = color;
    pen.setLineDash(dash.map((length) => length * pixel));
    for (const line of frame?.[name] ?? []) {
      pen.beginPath();
      for (const [x, y] of line) pen.lineTo(x, y);
      pen.stroke();
    }
  }
}
