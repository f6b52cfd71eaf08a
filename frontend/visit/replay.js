// Playing a clip that she has sent, as it is stored. Nothing of a model's is in it.
import { request } from "../shared/api.js";
import { fill, h, note } from "../shared/dom.js";
import { sheet } from "../shared/sheet.js";

/** @param {string} name @param {Api<"Clip">} clip */
export async function replay(name, clip) {
  const stage = h("div", { role: "status" }, h("p", { class: "empty" }, "Fetching the clip…"));
  const dialog = sheet(name, stage);
  try {
    const file = await (await request("GET", `/api/clips/${clip.id}/video/`)).blob();
    if (!dialog.open) return;
    const src = URL.createObjectURL(file);
    dialog.addEventListener("close", () => URL.revokeObjectURL(src));
    const looping = { controls: true, autoplay: true, loop: true, muted: true, playsInline: true };
    const onerror = () => fill(stage, note("warn", "This browser cannot play the clip."));
    fill(stage, h("video", { class: "replay", "aria-label": `Clip ${name}`, ...looping, onerror, src }));
  } catch (error) {
    fill(stage, note("warn", `The clip could not be fetched. ${/** @type {Error} */ (error).message}`));
  }
}
