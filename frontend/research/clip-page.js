// What the sprint and the page of one clip share: a viewer with the models' heatmap and outlines, and its keys.
import { button, byId, fill } from "../shared/dom.js";
import { bindKeys } from "../shared/keyboard.js";
import { ClipViewer } from "../viewer/clip-viewer.js";
import { defineViewerElements } from "../viewer/elements.js";
import { viewerKeys } from "../viewer/keys.js";
import { HeatmapLayer } from "../viewer/layers/heatmap.js";
import { OutlinesLayer } from "../viewer/layers/outlines.js";
import { PictureLayer } from "../viewer/layers/picture.js";

/** @param {import("../shared/keyboard.js").Binding[]} ownKeys */
export function startClipPage(ownKeys) {
  defineViewerElements();
  const viewer = byId("viewer", ClipViewer);
  const heatmap = new HeatmapLayer(viewer);
  viewer.addScreen([new PictureLayer(), heatmap, new OutlinesLayer(viewer)]);
  fill(byId("tools"), button("Keys", bindKeys([...ownKeys, ...viewerKeys(viewer, heatmap)])));
  return viewer;
}
