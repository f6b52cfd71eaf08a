// What the reading room is showing. Its parts change this through `update`, after which it is drawn again.
import { toast } from "../shared/dom.js";

export const room = {
  /** Set before any part draws. @type {Reading} */ reading: /** @type {any} */ (undefined),
  /** @type {RoomTables} */ tables: /** @type {any} */ (undefined),
  /** The exam that is open, or about to be. */ examId: "",
  selected: "",
  large: false,
  /** Whether an earlier exam is on show. */ compare: false,
  /** Whether replaced and withdrawn clips are on show. */ showSetAside: false,
  /** Whether she has begun an addendum. */ amending: false,
  isSigning: false,
  /** Runs whose clip has played through on screen. @type {Set<string>} */ played: new Set(),
};

const changes = new EventTarget();
let hasMoved = false;

/** @param {Partial<typeof room>} [fields] */
export function update(fields = {}) {
  Object.assign(room, fields);
  if (!room.reading) return;
  room.large &&= Boolean(selectedClip()?.run); // A clip that cannot be shown would leave the page blank.
  changes.dispatchEvent(new Event("change"));
}

/** @param {Reading} reading */
export function setReading(reading) {
  room.reading = reading;
  changes.dispatchEvent(new Event("reading"));
}

/** @param {RoomTables} tables */
export function startRoom(tables) {
  room.tables = tables;
  document.addEventListener("playing", () => (hasMoved = true), { capture: true, once: true });
  document.addEventListener("played", (event) => {
    const run = /** @type {CustomEvent<string>} */ (event).detail;
    if (!room.played.has(run)) update({ played: room.played.add(run) });
  });
}

/** Resolves when the first clip moves, after which heavier things may load. */
export async function whenMoving() {
  if (hasMoved) return;
  await new Promise((resolve) =>
    document.addEventListener("playing", resolve, { capture: true, once: true }),
  );
}

/** For what changes only when the exam is fetched. @param {() => unknown} draw */
export const onReading = (draw) => changes.addEventListener("reading", draw);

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
  const order = room.tables.protocols[room.reading.exam.protocol].zones.map((zone) => zone.code);
  const shown = room.reading.clips.filter(
    (clip) => room.showSetAside || !isSetAside(clip) || clip.id === room.selected,
  );
  return shown.sort((a, b) => order.indexOf(a.zone) - order.indexOf(b.zone));
}

export const selectedClip = () => room.reading.clips.find((clip) => clip.id === room.selected);

/** @param {number} by */
export function moveSelection(by) {
  const clips = clipsInOrder().filter((clip) => clip.run || !room.large);
  const at = clips.findIndex((clip) => clip.id === room.selected);
  if (clips.length) update({ selected: clips[(at + by + clips.length) % clips.length].id });
}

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
  room.tables.protocols[protocol].zones.find((zone) => zone.code === code)?.name ?? "No zone";
