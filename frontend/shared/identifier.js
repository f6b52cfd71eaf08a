import { api } from "./api.js";
import { ask, h, toast } from "./dom.js";

/** @param {Pick<Clip, "id" | "zone">} clip */
export async function reportIdentifier(clip) {
  const body = h(
    "p",
    {},
    "The clip stays readable here. It is kept out of exports until someone has checked it.",
  );
  if (!(await ask(`Can you see a name or number in ${clip.zone || "this clip"}?`, body, "Report it"))) return;
  await api("POST", `clips/${clip.id}/report-identifier/`);
  toast("Thank you. The clip is held.");
}
