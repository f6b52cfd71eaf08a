// The selected clip in the viewer, with the room's own things round it.
import { lastSigned } from "../care/room.js";
import { button, byId, fill, toast } from "../shared/dom.js";
import { ClipViewer } from "../viewer/clip-viewer.js";
import { HeatmapLayer } from "../viewer/layers/heatmap.js";
import { OutlinesLayer } from "../viewer/layers/outlines.js";
import { PictureLayer } from "../viewer/layers/picture.js";
import { canUncover, UnderBoxesLayer } from "../viewer/layers/under-boxes.js";
import { EarlierTiles } from "./earlier.js";
import { drawRanges } from "./ranges.js";
import { moveSelection, room, selectedClip, update, zoneName } from "./room.js";
import { keepChildren } from "./tiles.js";
import { Tools } from "./tools.js";

/** @param {Clip} clip */
const titleOf = ({ zone }) =>
  `${zone} ${zoneName(zone)}${lastSigned(zone) && ` (last signed ${lastSigned(zone)})`}`;

export class LargeView {
  viewer = byId("viewer", ClipViewer);
  heatmap = new HeatmapLayer(this.viewer);
  tools = new Tools(this.viewer);
  #underBoxes = new UnderBoxesLayer(this.viewer);
  #earlier = new EarlierTiles();
  /** A frame that was asked for before its clip had opened. @type {{clip: string, frame: number} | undefined} */
  #wanted;

  constructor() {
    const { viewer } = this;
    const ofModel = [this.heatmap, new OutlinesLayer(viewer)];
    viewer.addScreen([new PictureLayer(), this.#underBoxes, ...ofModel, ...this.tools.layers]);
    viewer.addEventListener("open", () => this.draw());
    fill(
      viewer.slots.beforePlay,
      button("‹ All zones", () => update({ large: false })),
    );
    fill(
      viewer.slots.afterPlay,
      button("Next clip", () => moveSelection(1), "on-phone"),
    );
  }

  draw() {
    const { viewer, tools } = this;
    const clip = room.large ? selectedClip() : undefined;
    if (viewer.hidden === Boolean(clip)) scrollTo(0, 0); // The grid and the clip take each other's place.
    viewer.show(clip, clip && titleOf(clip));
    if (this.#wanted?.clip !== clip?.id) this.#wanted = undefined;
    if (this.#wanted && viewer.scene) {
      viewer.scene.frames.seek(this.#wanted.frame);
      this.#wanted = undefined;
    }
    const strip = tools.mMode.line ? [tools.mMode.element] : [];
    keepChildren(viewer.slots.beside, clip ? [...strip, ...this.#earlier.of(clip.zone)] : []);
    tools.draw();
    drawRanges(viewer);
  }

  /** Open the selected clip large, paused there. @param {number} frame */
  showFrame(frame) {
    this.#wanted = { clip: room.selected, frame };
    update({ large: true });
  }

  toggleUncovered() {
    const clip = selectedClip();
    if (!clip || !canUncover(clip)) return toast("This is only for a held clip with boxes on it.");
    update({ large: true });
    this.#underBoxes.toggle();
  }
}
