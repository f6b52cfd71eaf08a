// Looking under a held clip's boxes, one frame of the original at a time. The server audits each.
import { coalesced, request } from "../shared/api.js";
import { toast } from "../shared/dom.js";
import { room, selectedClip, update } from "./room.js";

/** @param {Clip} clip */
export const canUncover = (clip) =>
  Boolean(
    room.reading.exam && clip.hold && clip.has_original && clip.facts && clip.facts.covered?.length !== 0,
  );

export function toggleUncovered() {
  const clip = selectedClip();
  if (!clip || !canUncover(clip)) return toast("This is only for a held clip with boxes on it.");
  update({ large: true, uncovered: room.uncovered === clip.id ? "" : clip.id });
}

/**
 * @param {import("./player.js").Player} player @param {Clip} clip @param {() => void} onShown
 * @returns {() => Promise<unknown>} to be called whenever the frame or the room changes
 */
export function followOriginal(player, clip, onShown) {
  const isWanted = () => room.uncovered === clip.id;
  /** @param {typeof player.original} original */
  function show(original) {
    player.original?.picture.close();
    player.original = original;
    if (!player.frames.isDisposed) onShown();
  }
  return coalesced(async () => {
    const frame = player.frames.target;
    if (!isWanted()) return player.original && show(undefined);
    if (player.frames.isPlaying) return player.frames.seek(frame);
    if (player.original?.frame === frame) return;
    try {
      const answer = await request("GET", `/api/clips/${clip.id}/original/${frame}/`);
      const picture = await createImageBitmap(await answer.blob());
      show(isWanted() ? { frame, picture } : undefined);
    } catch (error) {
      toast(`The original could not be shown. ${/** @type {Error} */ (error).message}`);
      update({ uncovered: "" });
    }
  });
}
