// The selected clip in the viewer, with the room's own things round it.
import { button, byId, fill, toast } from "../shared/dom.js";
import { ClipViewer } from "../viewer/clip-viewer.js";
import { HeatmapLayer } from "../viewer/layers/heatmap.js";
import { PictureLayer } from "../viewer/layers/picture.js";
import { canUncover, UnderBoxesLayer } from "../viewer/layers/under-boxes.js";
import { drawRanges } from "./ranges.js";
import { room, selectedClip, update, zoneName } from "./room.js";
import { EarlierTiles, keepChildren } from "./tiles.js";

export class LargeView {
  viewer = byId("viewer", ClipViewer);
  heatmap = new HeatmapLayer(this.viewer);
  #underBoxes = new UnderBoxesLayer(this.viewer);
  #earlier = new EarlierTiles();

  constructor() {
    this.viewer.addScreen([new PictureLayer(), this.#underBoxes, this.heatmap]);
    this.viewer.addEventListener("open", () => drawRanges(this.viewer));
    fill(
      this.viewer.slots.beforePlay,
      button("‹ All zones", () => update({ large: false })),
    );
  }

  draw() {
    const clip = room.large ? selectedClip() : undefined;
    this.viewer.show(clip, clip && `${clip.zone} ${zoneName(clip.zone)}`);
    keepChildren(this.viewer.slots.beside, clip && room.compare ? [this.#earlier.of(clip.zone)] : []);
    drawRanges(this.viewer);
  }

  toggleUncovered() {
    const clip = selectedClip();
    if (!clip || !canUncover(clip)) return toast("This is only for a held clip with boxes on it.");
    update({ large: true });
    this.#underBoxes.toggle();
  }
}
