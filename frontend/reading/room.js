// What the reading room is showing. Its parts change this through `update`, and redraw on "change".
import { embedded, toast } from "../shared/dom.js";

/** @type {Tables} */ export const tables = embedded("tables");

export const room = {
  /** Set before any part draws. @type {Reading} */ reading: /** @type {any} */ (undefined),
  selected: "",
  large: false,
  compare: false,
  /** Whether replaced and withdrawn clips are on show. */ showSetAside: false,
  /** The clip whose boxes she is looking under. */ uncovered: "",
  /** Whether she has begun an addendum. */ amending: false,
  isSigning: false,
  /** Fetches the exam again, and resolves to whether that worked. @type {() => Promise<unknown>} */
  refresh: async () => false,
  /** Runs whose clip has played through on screen. @type {Set<string>} */ played: new Set(),
};

const changes = new EventTarget();

/** @param {Partial<typeof room>} [fields] */
export function update(fields = {}) {
  Object.assign(room, fields);
  if (!room.large || room.uncovered !== room.selected) room.uncovered = "";
  if (room.reading) changes.dispatchEvent(new Event("change"));
}

/** Outside the reading room there is a clip and no exam, so nothing says whose it is. @param {Clip} [clip] */
export const showAlone = (clip) =>
  update({
    reading: /** @type {any} */ ({ clips: clip ? [clip] : [] }),
    selected: clip?.id ?? "",
    large: true,
  });

/** @param {() => unknown} draw */
export const onChange = (draw) => changes.addEventListener("change", draw);

/** The answer on this clip that is in force, whoever signed it. @param {Clip} clip */
export const signedAnswer = (clip) =>
  room.reading.signed?.answers.find((answer) => answer.clip === clip.id && answer.first_frame === null);

/** Replaced or withdrawn, and with no part in the report. @param {Clip} clip */
export const isSetAside = (clip) => !clip.to_read && !signedAnswer(clip);

/** Whether this clip's answer can only be looked at. @param {Clip} clip */
export function isLocked(clip) {
  const { exam, signed } = room.reading;
  return Boolean(exam.withdrawn_at || (signed && !room.amending && !clip.is_late));
}

/** The clips on show, in the order in which they were scanned. The selected one never vanishes. */
export function clipsInOrder() {
  const order = tables.protocols[room.reading.exam.protocol].zones.map((zone) => zone.code);
  const shown = room.reading.clips.filter(
    (clip) => room.showSetAside || !isSetAside(clip) || clip.id === room.selected,
  );
  return shown.sort((a, b) => order.indexOf(a.zone) - order.indexOf(b.zone));
}

export const selectedClip = () => room.reading.clips.find((clip) => clip.id === room.selected);

/** The selected clip if she may answer it. If it is locked, she is told why. */
export function clipToAnswer() {
  const clip = selectedClip();
  if (!clip?.run) return;
  if (!isLocked(clip)) return clip;
  const { withdrawn_at } = room.reading.exam;
  toast(
    withdrawn_at ? "This exam has been withdrawn." : "This answer is signed. Begin an addendum to change it.",
  );
}

/** @param {string} code @param {string} [protocol] */
export const zoneName = (code, protocol = room.reading.exam.protocol) =>
  tables.protocols[protocol].zones.find((zone) => zone.code === code)?.name ?? "No zone";

/** The last exam's clip of the same place, whatever that place was called then. @param {string} code */
export function earlierClip(code) {
  const { previous } = room.reading;
  return previous?.clips.findLast(
    (clip) => clip.run && clip.to_read && zoneName(clip.zone, previous.exam.protocol) === zoneName(code),
  );
}

/** @param {{view: string, grade: number | null, unreadable?: boolean}} said */
export function inWords({ view, grade, unreadable }) {
  if (unreadable) return "Unreadable";
  if (view === "pleural") return "Pleural view";
  return grade === null ? "" : `Grade ${grade}`;
}

/** Never a grade that the model did not give. @param {Clip} clip */
export function modelInWords({ prediction, withheld }) {
  if (withheld) return "Blind: answer first";
  if (prediction?.abstained) return "Model: no answer";
  if (prediction?.detail.b_lines?.abstained === "present_but_ungraded") return "Model: B-lines, not graded";
  return `Model: ${(prediction && inWords(prediction).toLowerCase()) || "not analysed"}`;
}
