// A small looping picture of a clip, cut to its beam. It plays only while it can be seen.
import { fill, h } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { framing, notePlayed, videoAddress } from "./media.js";
import { room } from "./room.js";

/** @type {Set<HTMLVideoElement>} */ const inView = new Set();
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    const video = /** @type {HTMLVideoElement} */ (target);
    if (isIntersecting) inView.add(video);
    else (inView.delete(video), video.pause());
  }
  resumeLoops();
});

/** A video also stops when it is moved in the page. */
export function resumeLoops() {
  for (const video of inView) {
    if (document.hidden) video.pause();
    else if (video.paused && video.src) video.play().catch(() => {}); // Paused again meanwhile.
  }
}
document.addEventListener("visibilitychange", resumeLoops);

/** Resolves when the first clip moves, after which heavier things may load. */
export const firstFrame = new Promise((resolve) =>
  document.addEventListener("playing", resolve, { capture: true, once: true }),
);

/** @param {Clip} clip */
function loopingVideo(clip) {
  const video = h("video", { muted: true, loop: true, playsInline: true, "aria-hidden": true, tabIndex: -1 });
  video.ontimeupdate = () => {
    let seconds = 0;
    for (let index = 0; index < video.played.length; index++) {
      seconds += video.played.end(index) - video.played.start(index);
    }
    notePlayed(clip, seconds);
  };
  return video;
}

/** @param {Clip} clip */
export function loop(clip) {
  const facts = /** @type {Facts} */ (clip.facts);
  const { x, y, width, height } = framing(facts);
  const video = loopingVideo(clip);
  const evenWidth = facts.size[0] + (facts.size[0] % 2);
  video.style.cssText = `left: ${(-100 * x) / width}%; top: ${(-100 * y) / height}%; width: ${(100 * evenWidth) / width}%`;
  const element = h(
    "span",
    { class: "loop" },
    h("span", { class: "crop", style: `--shape: ${width / height}` }, video),
  );
  const load = () =>
    videoAddress(clip).then(
      (address) => ((video.src = address), resumeLoops()),
      () => element.isConnected && setTimeout(load, 3000),
    );
  video.onerror = () => fill(element, "This browser cannot play the clip.");
  load();
  watcher.observe(video);
  const dispose = () => (
    watcher.unobserve(video),
    inView.delete(video),
    (video.onerror = null),
    video.removeAttribute("src"),
    video.load()
  );
  return { element, dispose };
}

/** @param {Clip | undefined} clip @param {import("../shared/dom.js").Child} picture */
export function earlierTile(clip, picture) {
  if (!clip || !room.reading.previous) return h("div", { class: "vacant" }, "No earlier clip");
  return h(
    "div",
    { class: "earlier" },
    picture,
    h("small", {}, `Earlier: ${when(room.reading.previous.exam.scanned_at)}`),
  );
}
