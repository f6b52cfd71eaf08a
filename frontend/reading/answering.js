// The acts that answer the selected clip. Keys and clicks both come here, so they cannot differ.
import { toast } from "../shared/dom.js";
import { MAPPED_SIGNS } from "../viewer/signs.js";
import { findingsOf, isUnread } from "./answers.js";
import { agreedFindings, hasModelsCount, whyNoAgreeing } from "./model.js";
import { isMarking, labelMarked } from "./ranges.js";
import { clipsInOrder, clipToAnswer, room, update } from "./room.js";
import { answer } from "./saving.js";

/** @typedef {"sliding" | "effusion" | "consolidation" | "lung_point" | "heatmap_plausible"} Sign */

/** @param {string} kind "0" to "3", "pleural" or "unreadable" @returns {Partial<Findings>} */
function verdict(kind) {
  if (kind === "unreadable") return { view: "", grade: null, unreadable: true };
  if (kind === "pleural") return { view: "pleural", grade: null, unreadable: false };
  return { view: "parenchymal", grade: Number(kind), unreadable: false };
}

/** A sign that she measures is there. One that is not there has no size, and nothing of it is measured.
 * @param {Partial<Findings>} changes @param {number} [delayMs] while typing */
export function record(changes, delayMs) {
  const clip = clipToAnswer();
  if (!clip) return;
  const findings = { ...findingsOf(clip), ...changes };
  for (const { name, word } of MAPPED_SIGNS) {
    if (changes.marks?.some((mark) => mark.of === word)) findings[name] = true;
    if (findings[name]) continue;
    for (const detail of room.tables.details_of[name]) findings[detail] = "";
    findings.marks = findings.marks.map((mark) => (mark.of === word ? { ...mark, of: "other" } : mark));
  }
  answer(clip, findings, delayMs);
}

/** Answer for the marked frames if there are any, or else for the clip. @param {string} kind */
export function give(kind) {
  const clip = clipToAnswer();
  if (!clip) return;
  if (isMarking()) return labelMarked(verdict(kind));
  const [hers, given] = [findingsOf(clip), verdict(kind)];
  if (given.grade === hers.grade || !hasModelsCount(clip, hers)) return record(given);
  record({ ...given, b_line_count: null });
  toast("The count went with the model’s grade, and is cleared.");
}

/** Confirm this one clip, once it has played, and go to the next that is unread. */
export function agree() {
  const clip = clipToAnswer();
  if (!clip?.run) return;
  if (isMarking()) return toast("Frames are marked. Give them a grade, or cancel the mark.");
  const why = whyNoAgreeing(clip, findingsOf(clip));
  if (why) return toast(why);
  if (!room.played.has(clip.run)) return toast("Let this clip play through first.");
  record({
    ...verdict(String(clip.prediction?.grade ?? "pleural")),
    ...agreedFindings(clip, findingsOf(clip)),
  });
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
  record({ [name]: name === "wrong_zone" ? !now : now === null ? true : now ? false : null });
}
