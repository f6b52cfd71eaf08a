// A clip's video, curves and heatmaps, each fetched once and kept in memory only.
import { api, request } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { room, update } from "./room.js";

const PLAYED_SHARE = 0.9;
const PLAYED_ENOUGH_S = 15;
/** @type {Map<string, Promise<any>>} */ const kept = new Map();

/** @template T @param {Clip} clip @param {string} what @param {() => Promise<T>} fetchIt @returns {Promise<T>} */
function once(clip, what, fetchIt) {
  const key = `${clip.run} ${what}`;
  if (!kept.has(key))
    kept.set(
      key,
      fetchIt().catch((error) => (kept.delete(key), Promise.reject(error))),
    );
  return /** @type {Promise<T>} */ (kept.get(key));
}

/** A blob can be sought through with no further request. @param {Clip} clip */
export const videoAddress = (clip) =>
  once(clip, "video", async () =>
    URL.createObjectURL(await (await request("GET", `/api/clips/${clip.id}/video/`)).blob()),
  );

/** @param {Clip} clip @returns {Promise<Columns>} */
export const timelineOf = (clip) =>
  once(
    clip,
    `timeline ${clip.withheld}`,
    async () => (await api("GET", `clips/${clip.id}/timeline/`)).columns,
  );

/** @param {Clip} clip @param {Model} model @returns {Promise<Heatmaps>} */
export const heatmapsOf = (clip, model) =>
  once(clip, model, async () => {
    const maps = await api("GET", `clips/${clip.id}/heatmaps/${model}/`);
    return { ...maps, levels: Uint8Array.from(atob(maps.levels), (letter) => letter.charCodeAt(0)) };
  });

/** @param {Clip[]} clips */
export function forgetAllBut(clips) {
  for (const [key, value] of kept) {
    if (clips.some((clip) => key.startsWith(`${clip.run} `))) continue;
    if (key.endsWith(" video")) value.then(URL.revokeObjectURL, () => {});
    kept.delete(key);
  }
}

/** A looping video that notes when its clip has been played through. @param {Clip} clip */
export function loopingVideo(clip) {
  const video = h("video", { muted: true, loop: true, playsInline: true, "aria-hidden": true, tabIndex: -1 });
  video.ontimeupdate = () => {
    if (!clip.run || room.played.has(clip.run)) return;
    let seconds = 0;
    for (let index = 0; index < video.played.length; index++) {
      seconds += video.played.end(index) - video.played.start(index);
    }
    if (seconds < Math.min(PLAYED_SHARE * (clip.facts?.duration_s ?? 0), PLAYED_ENOUGH_S)) return;
    room.played.add(clip.run);
    update();
  };
  return video;
}

/** The beam with room round it for the marker and the ruler. @param {Facts} facts */
export function framing({ heatmap_box: [left, top, right, bottom], size }) {
  const margin = 0.06 * Math.max(right - left, bottom - top);
  const [x, y] = [Math.max(left - margin, 0), Math.max(top - margin, 0)];
  return {
    x,
    y,
    width: Math.min(right + margin, size[0]) - x,
    height: Math.min(bottom + margin / 4, size[1]) - y,
  };
}
