// A clip's video, curves and heatmaps, each fetched once and kept in memory only.
import { api, request } from "../shared/api.js";
import { room, update } from "./room.js";

export const PREFETCH = { "X-Prefetch": "1" };
const PLAYED_SHARE = 0.9;
const PLAYED_ENOUGH_S = 15;
/** @type {Map<string, Promise<any>>} */ const kept = new Map();
/** Clips that were fetched ahead, and have not been shown yet. @type {Set<string>} */ const unviewed =
  new Set();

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

/** @param {Clip} clip @param {Record<string, string>} [headers] */
const fetchVideo = (clip, headers) =>
  once(clip, "file", async () =>
    (await request("GET", `/api/clips/${clip.id}/video/`, undefined, headers)).blob(),
  );

/** Fetch a clip that nobody has opened yet. The audit log tells that from a viewing. @param {Clip} clip */
export function prefetchVideo(clip) {
  if (!kept.has(`${clip.run} file`)) unviewed.add(clip.id);
  return fetchVideo(clip, PREFETCH);
}

/** For showing it now. A clip that was fetched ahead is audited by the request for its timeline. @param {Clip} clip */
export async function videoFile(clip) {
  if (unviewed.has(clip.id)) await timelineOf(clip);
  unviewed.delete(clip.id);
  return fetchVideo(clip);
}

/** A blob can be looped with no further request. @param {Clip} clip */
export const videoAddress = (clip) =>
  once(clip, "video", async () => URL.createObjectURL(await videoFile(clip)));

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

/** Note how much of a clip has played on screen. @param {Clip} clip @param {number} seconds */
export function notePlayed({ run, facts }, seconds) {
  if (!run || room.played.has(run)) return;
  if (seconds < Math.min(PLAYED_SHARE * (facts?.duration_s ?? 0), PLAYED_ENOUGH_S)) return;
  room.played.add(run);
  update();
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
