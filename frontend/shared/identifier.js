import { api } from "./api.js";
import { ask, h, toast } from "./dom.js";

/** @param {Pick<Clip, "id" | "zone">} clip */
export async function reportIdentifier(clip) {
  const body = h(
    "p",
    {},
    "Scanners print names on the picture, and we may have missed one. The clip is still read, but goes into no report or research until somebody has covered it.",
  );
  if (!(await ask(`Does ${clip.zone || "this clip"} show a patient’s name or number?`, body, "Report it")))
    return;
  await api("POST", `clips/${clip.id}/report-identifier/`);
  toast("Thank you. The clip is held.");
}
