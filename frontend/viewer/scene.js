// Opening a clip: its pictures, and the time of each.
import { Frames } from "./frames.js";
import { indexOf, timelineOf, videoAddress, videoFile } from "./media.js";
import { Pictures } from "./pictures.js";
import { SeekedPictures } from "./seeked-pictures.js";

/** Browsers give WebCodecs only to HTTPS and localhost, and the demo may be on neither. */
function whyNoDecoder() {
  if ("VideoDecoder" in window) return "";
  return isSecureContext ? "this browser has no WebCodecs" : "this page is not on HTTPS";
}

/** @param {Clip} clip @returns {Promise<Scene>} */
export async function openScene(clip) {
  const facts = /** @type {Facts} */ (clip.facts);
  const [file, index, { time_s }] = await Promise.all([videoFile(clip), indexOf(clip), timelineOf(clip)]);
  file.whole().catch(() => {}); // A frame that is wanted asks again, and says what went wrong.
  const whyInexact = whyNoDecoder();
  const pictures = whyInexact
    ? new SeekedPictures(await videoAddress(clip), time_s)
    : new Pictures(file, index);
  return { clip, facts, file, whyInexact, frames: new Frames(pictures, time_s, facts.duration_s || 1) };
}
