import { ClipViewer } from "./clip-viewer.js";
import { ClipLoop } from "./loop.js";

/** A page's entry module calls this once, before it looks for a viewer. */
export function defineViewerElements() {
  customElements.define("clip-viewer", ClipViewer);
  customElements.define("clip-loop", ClipLoop);
}
