import { fill, h } from "../shared/dom.js";
import { fileOf } from "./store.js";

const THUMB_PX = 160;
const PATIENCE_MS = 30_000;
const PICTURE = /\.(png|jpe?g|heic|heif|avif|bmp|tiff?|webp)$/i;

/** A phone cannot show every scanner's files, so the server's picture may be the first. @param {OutboxClip} clip */
export function thumbnail(clip) {
  const kind = clip.name.match(/\.([a-z]\w{1,4})$/i)?.[1].toUpperCase() ?? "File";
  const holder = h("span", { class: "thumb", "aria-hidden": true }, kind);
  fileOf(clip.id).then((blob) => {
    if (!blob) return;
    const source = URL.createObjectURL(blob);
    const isPicture = blob.type.startsWith("image/") || PICTURE.test(clip.name);
    const media = isPicture ? h("img") : h("video", { muted: true, playsInline: true, preload: "auto" });
    // A phone has few video decoders, so one frame is copied and the video let go.
    const release = () => (URL.revokeObjectURL(source), media.removeAttribute("src"));
    const copy = () => {
      const canvas = h("canvas", { class: "thumb", width: THUMB_PX, height: THUMB_PX });
      canvas.getContext("2d")?.drawImage(media, 0, 0, THUMB_PX, THUMB_PX);
      fill(holder, canvas);
      release();
    };
    if (media instanceof HTMLVideoElement) {
      media.onloadedmetadata = () => (media.currentTime = Math.min(media.duration / 2, 1));
      media.onseeked = () => (copy(), media.load());
    } else media.onload = copy;
    setTimeout(release, PATIENCE_MS); // It may neither load nor fail.
    Object.assign(media, { onerror: release, src: source });
  });
  return holder;
}
