// The viewer's keys, for a page to bind beside its own.
import { way } from "../shared/keyboard.js";
import { toggleOutlines } from "./outlines.js";

/** @typedef {import("../shared/keyboard.js").Binding} Binding */

/** @param {import("./clip-viewer.js").ClipViewer} viewer @param {import("./layers/heatmap.js").HeatmapLayer} heatmap @returns {Binding[]} */
export function viewerKeys(viewer, heatmap) {
  /** @param {import("./look.js").Setting} name @returns {Binding[2]} */
  const adjust = (name) => (index) => viewer.look.adjust(name, way(index));
  return [
    [[" "], "Play or pause", () => viewer.playOrPause()],
    [[",", "."], "One frame back or on", (index) => viewer.step(way(index)), true],
    [["w"], "Go to the worst frame", () => heatmap.showKeyFrame()],
    [["q"], "Outlines on or off", toggleOutlines],
    [["h"], "Heatmap on or off", () => heatmap.toggle()],
    [["v"], "Each model’s own curves and heatmap, then the findings", () => heatmap.nextTask()],
    [["o", "O"], "Heatmap opacity", adjust("opacity"), true],
    [["<", ">"], "Speed", adjust("speed")],
    [["-", "+"], "Zoom", adjust("zoom"), true],
    [["Shift+ArrowRight", "Shift+ArrowLeft"], "Pan sideways", adjust("panX"), true],
    [["Shift+ArrowDown", "Shift+ArrowUp"], "Pan down or up", adjust("panY"), true],
    [["b", "B"], "Brightness", adjust("brightness"), true],
    [["x", "X"], "Contrast", adjust("contrast"), true],
    [["="], "Reset the picture", viewer.look.reset],
  ];
}
