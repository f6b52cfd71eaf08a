// Elements that hold a playing clip. They are kept between draws, since a new one would start again.
import { fill, h } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { ClipLoop } from "../viewer/loop.js";
import { earlierClip, room } from "./room.js";

/** `fill`, unless these are its children already. @param {Element} parent @param {Element[]} children */
export function keepChildren(parent, children) {
  const old = [...parent.children];
  if (old.length !== children.length || children.some((child, at) => !child.isEqualNode(old[at])))
    fill(parent, children);
}

/** The last exam's clips, each by its run. */
export class EarlierTiles {
  /** @type {Map<string, HTMLElement>} */ #tiles = new Map();

  /** @param {string} zone */
  of(zone) {
    for (const [run, tile] of this.#tiles) if (!tile.isConnected) this.#tiles.delete(run);
    const [clip, { previous }] = [earlierClip(zone), room.reading];
    if (!clip?.run || !previous) return h("div", { class: "vacant" }, "No earlier clip");
    const date = h("small", {}, `Earlier: ${when(previous.exam.scanned_at)}`);
    const tile =
      this.#tiles.get(clip.run) ??
      h("div", { class: "earlier", "data-run": clip.run }, new ClipLoop(clip), date);
    this.#tiles.set(clip.run, tile);
    return tile;
  }
}
