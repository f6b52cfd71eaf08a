// A clip's video, curves, heatmaps and outlines, each fetched once and kept in memory only.
import { api } from "../shared/api.js";
import { Download } from "./download.js";
import { readIndex } from "./mp4.js";

export const PREFETCH = { "X-Prefetch": "1" };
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

/** @param {Clip} clip */
const downloadOf = (clip) => once(clip, "file", async () => new Download(`/api/clips/${clip.id}/video/`));

/** Fetch a clip that nobody has opened yet. The audit log tells that from a viewing. @param {Clip} clip */
export async function prefetchVideo(clip) {
  const isNew = !kept.has(`${clip.run} file`);
  const file = await downloadOf(clip);
  if (isNew) file.headers = PREFETCH;
  await file.whole();
}

/** For showing it now. A clip that was fetched ahead is audited by the request for its timeline. @param {Clip} clip */
export async function videoFile(clip) {
  const file = await downloadOf(clip);
  if (file.headers === PREFETCH) await timelineOf(clip);
  file.headers = {};
  return file;
}

/** @param {Clip} clip */
export const indexOf = (clip) => once(clip, "index", async () => readIndex(await videoFile(clip)));

/** Of the whole file, for a <video> that cannot take it piece by piece. @param {Clip} clip */
export const videoAddress = (clip) =>
  once(clip, "video", async () =>
    URL.createObjectURL(new Blob([await (await videoFile(clip)).whole()], { type: "video/mp4" })),
  );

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
    if (key.endsWith(" file")) value.then((file) => (file.isAbandoned = true));
    kept.delete(key);
  }
}
