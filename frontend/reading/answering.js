// The acts that answer the selected clip. Keys and clicks both come here, so they cannot differ.
import { toast } from "../shared/dom.js";
import { findingsOf, isUnread } from "./answers.js";
import { isMarking, labelMarked } from "./ranges.js";
import { clipsInOrder, clipToAnswer, room, update } from "./room.js";
import { answer } from "./saving.js";
import { inWords } from "./words.js";

/** @typedef {"sliding" | "effusion" | "consolidation" | "heatmap_plausible"} Sign */

/** @param {string} kind "0" to "3", "pleural" or "unreadable" @returns {Partial<Findings>} */
function verdict(kind) {
  if (kind === "unreadable") return { view: "", grade: null, unreadable: true };
  if (kind === "pleural") return { view: "pleural", grade: null, unreadable: false };
  return { view: "parenchymal", grade: Number(kind), unreadable: false };
}

/** Answer for the marked frames if there are any, or else for the clip. @param {string} kind */
export function give(kind) {
  const clip = clipToAnswer();
  if (clip) return isMarking() ? labelMarked(verdict(kind)) : answer(clip, verdict(kind));
}

/** Confirm this one clip, once it has played, and go to the next that is unread. */
export function agree() {
  const clip = clipToAnswer();
  if (!clip?.run) return;
  if (isMarking()) return toast("Frames are marked. Give them a grade, or cancel the mark.");
  if (!clip.prediction || !inWords(clip.prediction))
    return toast("There is no model result to agree with. Give your own answer.");
  if (!room.played.has(clip.run)) return toast("Let this clip play through first.");
  answer(clip, verdict(String(clip.prediction.grade ?? "pleural")));
  const clips = clipsInOrder();
  const at = clips.indexOf(clip);
  const next = [...clips.slice(at), ...clips.slice(0, at)].find(isUnread);
  if (next) update({ selected: next.id });
}

/** Not assessed, then yes, then no. @param {Sign | "wrong_zone"} name */
export function cycle(name) {
  const clip = clipToAnswer();
  if (!clip || (name === "heatmap_plausible" && !clip.prediction)) return;
  const now = findingsOf(clip)[name];
  answer(clip, { [name]: name === "wrong_zone" ? !now : now === null ? true : now ? false : null });
}
