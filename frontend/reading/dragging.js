// Dragging along the timeline to seek, and across the picture to pan.
import { byId } from "../shared/dom.js";
import { frameAt } from "./frames.js";

/** @typedef {import("./player.js").Player} Player */

/** @param {() => Player | undefined} currentPlayer */
export function enableDragging(currentPlayer) {
  /** @param {HTMLElement} element @param {(event: PointerEvent, player: Player) => void} onDrag */
  function draggable(element, onDrag) {
    element.onpointerdown = element.onpointermove = (event) => {
      if (event.type === "pointerdown") element.setPointerCapture(event.pointerId);
      const player = currentPlayer();
      if (player && element.hasPointerCapture(event.pointerId)) onDrag(event, player);
    };
  }
  draggable(byId("track"), (event, { frames }) => {
    const { left, width } = byId("track").getBoundingClientRect();
    frames.seek(frameAt(frames.times, ((event.clientX - left) / width) * frames.duration));
  });
  draggable(byId("picture"), (event, player) => {
    player.look.panX += event.movementX;
    player.look.panY += event.movementY;
    player.paint();
  });
}
