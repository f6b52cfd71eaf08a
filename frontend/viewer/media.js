// A clip's video, curves, heatmaps and outlines, each fetched once and kept in memory only.
import { api, request } from "../shared/api.js";

export const PREFETCH = { "X-Prefetch": "1" };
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

/** @param {Clip} clip @param {Task} task @returns {Promise<Heatmaps>} */
export const heatmapsOf = (clip, task) =>
  once(clip, task.name, async () => {
    const maps = await api("GET", `clips/${clip.id}/heatmaps/${task.name}/`);
    return { ...maps, levels: Uint8Array.from(atob(maps.levels), (letter) => letter.charCodeAt(0)) };
  });

/** @param {Clip} clip @returns {Promise<Outlines>} */
export const outlinesOf = (clip) =>
  once(clip, "outlines", async () => (await api("GET", `clips/${clip.id}/outlines/`)).frames);

/** @param {Clip[]} clips */
export function forgetAllBut(clips) {
  for (const [key, value] of kept) {
    if (clips.some((clip) => key.startsWith(`${clip.run} `))) continue;
    if (key.endsWith(" video")) value.then(URL.revokeObjectURL, () => {});
    kept.delete(key);
  }
}
