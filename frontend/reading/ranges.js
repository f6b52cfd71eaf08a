// Labels on one frame or a run of frames, with undo.
import { api } from "../shared/api.js";
import { button, h, redraw, toast } from "../shared/dom.js";
import { clipToAnswer, isLocked, room, selectedClip, update } from "./room.js";
import { inWords } from "./words.js";

/** The frames that the next grade will label. @type {{clip: string, first: number, last: number} | undefined} */
let marking;
/** How to take back each change, by clip. @type {Map<string, (() => Promise<unknown>)[]>} */
const undoing = new Map();
/** @type {Promise<unknown>} */ let queue = Promise.resolve();

export const isMarking = () => Boolean(marking);

export function dropStaleMark() {
  const clip = selectedClip();
  if (marking && (!room.large || clip?.id !== marking.clip || isLocked(clip))) marking = undefined;
}

/** @param {number | null} first @param {number | null} last */
const span = (first, last) =>
  first === last ? `frame ${Number(first) + 1}` : `frames ${Number(first) + 1}–${Number(last) + 1}`;

export const markedInWords = () => (marking ? span(marking.first, marking.last) : "");

/** @param {"first" | "last" | "both"} end @param {Scene | undefined} scene */
export function mark(end, scene) {
  if (!scene) return toast("Nothing is marked. Frames can be marked once the clip is open large.");
  if (scene.whyInexact)
    return toast(`Nothing is marked. Frames cannot be told apart, as ${scene.whyInexact}.`);
  if (!clipToAnswer()) return;
  const frame = scene.frames.target;
  const other = marking && end !== "both" ? marking[end === "first" ? "last" : "first"] : frame;
  const begins = end === "first" && other < frame ? frame : other;
  marking = { clip: room.selected, first: Math.min(frame, begins), last: Math.max(frame, begins) };
  update();
}

export function cancelMarking() {
  marking = undefined;
  update();
}

/** Changes go one at a time, so that undo takes back the one that was made last. @param {() => Promise<unknown>} change */
function inTurn(change) {
  const attempt = () => change().finally(update);
  return (queue = queue.then(attempt, attempt));
}

/** @param {string} clip @param {() => Promise<unknown>} takeBack */
const remember = (clip, takeBack) => undoing.set(clip, [...(undoing.get(clip) ?? []), takeBack]);

/** @param {string} clip @param {object} label */
async function add(clip, label) {
  /** @type {Answer} */ const added = await api("POST", `clips/${clip}/answers/`, label);
  if (!room.reading.answers.some((each) => each.id === added.id)) room.reading.answers.push(added);
  return added;
}

/** A label that is removed and restored comes back with a new id, so it is found by what it says. @param {Answer} label */
async function withdraw(label) {
  const fields = /** @type {const} */ (["clip", "first_frame", "last_frame", "view", "grade"]);
  const found = room.reading.answers.findLast((each) => fields.every((name) => each[name] === label[name]));
  if (!found) return;
  await api("DELETE", `answers/${found.id}/`);
  room.reading.answers = room.reading.answers.filter((each) => each.id !== found.id);
}

/** The mark stays until its label is saved, so that trying again cannot grade the whole clip. @param {Partial<Findings>} findings */
export function labelMarked(findings) {
  const [marked, shown] = [marking, selectedClip()?.prediction?.id];
  if (!marked) return;
  return inTurn(async () => {
    const { clip, first, last } = marked;
    const added = await add(clip, { ...findings, first_frame: first, last_frame: last, shown });
    remember(clip, () => withdraw(added));
    if (marking === marked) marking = undefined;
  }).catch((error) => toast(`The label was not saved. ${error.message}`));
}

/** Only on the clip whose labels are on screen. */
export function undo() {
  const clip = room.large && clipToAnswer();
  if (!clip) return;
  return inTurn(async () => {
    const steps = undoing.get(clip.id) ?? [];
    if (!steps.length) return toast("There is nothing to undo on this clip.");
    await steps[steps.length - 1]();
    steps.pop();
  });
}

/** @param {Answer} label */
const remove = (label) =>
  inTurn(async () => {
    await withdraw(label);
    remember(label.clip, () => add(label.clip, label));
  });

/** @param {import("../viewer/clip-viewer.js").ClipViewer} viewer */
export function drawRanges({ scene, timeline: { marks }, slots: { underTimeline } }) {
  if (!scene) return [marks, underTimeline].forEach((element) => redraw(element));
  const { clip, frames } = scene;
  /** @param {number} first @param {number} last @param {string} text @param {string} [kind] */
  const bar = (first, last, text, kind = "") => {
    const [from, to] = [frames.times[first], frames.endOf(last)].map(
      (time) => (100 * time) / frames.duration,
    );
    const style = `left: ${from}%; right: ${100 - to}%`;
    return h("div", { class: `range ${kind}`, style, "aria-hidden": true }, text);
  };
  /** @param {Answer} label */
  const words = (label) => `${inWords(label).toLowerCase()}, ${span(label.first_frame, label.last_frame)}`;
  const { answers, signed } = room.reading;
  const labels = (signed && isLocked(clip) ? signed.answers : answers).filter(
    (each) => each.clip === clip.id && each.first_frame !== null,
  );
  redraw(
    marks,
    labels.map((label) => bar(label.first_frame ?? 0, label.last_frame ?? 0, inWords(label))),
    marking && bar(marking.first, marking.last, "", "marking"),
  );
  if (isLocked(clip))
    return redraw(underTimeline, labels.length > 0 && `Labelled: ${labels.map(words).join("; ")}`);
  redraw(
    underTimeline,
    button("Mark from here", () => mark("first", scene)),
    marking && [
      button("Mark to here", () => mark("last", scene)),
      `Label ${markedInWords()} as`,
      room.tables.grades.map((_, grade) => button(`Grade ${grade}`, () => labelMarked({ grade }))),
      button("Pleural", () => labelMarked({ view: "pleural" })),
      button("Cancel", cancelMarking),
    ],
    labels.map((label) => button(`Remove: ${words(label)}`, () => remove(label), "plain")),
    Boolean(undoing.get(clip.id)?.length) && button("Undo", undo),
  );
}
