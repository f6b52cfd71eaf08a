// A sent exam as it will be once the outbox is empty, which is known with or without a signal.
import { api } from "../shared/api.js";
import { ownLists } from "./session.js";

/**
 * @param {string} id @param {OutboxEntry[]} outbox
 * @param {FollowedExam} [followed] the server's fuller account, which may be older than her lists
 * @returns {SentExam | undefined}
 */
export function examState(id, outbox, followed) {
  const entries = outbox.filter((entry) => entry.exam === id);
  const first = entries.find((entry) => entry.details);
  const typed = first?.details && { ...first.details, id, patient: first.patient, clips: [] };
  const fetched = followed && { ...followed.exam, clips: followed.clips.filter((clip) => clip.to_read) };
  const listed = ownLists().exams.find((exam) => exam.id === id);
  if (!typed && !fetched && !listed) return undefined;
  const exam = /** @type {SentExam} */ ({ ...typed, ...fetched, ...listed });
  return entries.filter((entry) => !entry.problem).reduce(afterChange, exam);
}

/** @param {SentExam} exam @param {OutboxEntry} entry @returns {SentExam} */
function afterChange(exam, { correction, moveTo, startedAt }) {
  if (moveTo) return { ...exam, patient: moveTo, spo2_scale_2: undefined };
  if (!correction) return exam;
  const { id, reason, zones, withdraw_clips, withdraw_exam, vitals, symptoms, ...observations } = correction;
  return {
    ...exam,
    ...observations,
    vitals: { ...exam.vitals, ...vitals },
    symptoms: { ...exam.symptoms, ...symptoms },
    withdrawn_at: withdraw_exam && !exam.signed_at ? startedAt : exam.withdrawn_at,
    clips: exam.clips
      .filter((clip) => !withdraw_clips?.includes(clip.id))
      .map((clip) => ({ ...clip, zone: zones?.[clip.id] ?? clip.zone })),
  };
}

/** Its zone, with a number where the zone has several. @param {PlacedClip} clip @param {PlacedClip[]} clips */
export function clipName(clip, clips) {
  const together = clips.filter((each) => each.zone === clip.zone).map((each) => each.id);
  return together.length > 1 ? `${clip.zone}, clip ${together.indexOf(clip.id) + 1}` : clip.zone;
}

/** The exam from what the phone keeps or, for one that is not on her lists, from the server.
 * @param {string} id @param {OutboxEntry[]} outbox */
export async function findExam(id, outbox) {
  return examState(id, outbox) ?? examState(id, outbox, await api("GET", `exams/${id}/visit/`));
}
