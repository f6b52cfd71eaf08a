// Labels on one frame or a run of frames, with undo.
import { api } from "../shared/api.js";
import { button, byId, fill, h } from "../shared/dom.js";
import { inWords, room, selectedClip, update } from "./room.js";

/** The frames that the next grade will label. @type {{clip: string, first: number, last: number} | undefined} */
let marking;
/** @type {(() => Promise<unknown>)[]} */ let undoing = [];

export const isMarking = () => room.large && marking?.clip === room.selected;

/** @param {"first" | "last" | "both"} end @param {number} frame */
export function mark(end, frame) {
  const other =
    marking && isMarking() && end !== "both" ? marking[end === "first" ? "last" : "first"] : frame;
  const begins = end === "first" && other < frame ? frame : other;
  marking = { clip: room.selected, first: Math.min(frame, begins), last: Math.max(frame, begins) };
  update();
}

export const cancelMarking = () => ((marking = undefined), update());
export const forgetUndo = () => (undoing = []);

/** @param {string} clip @param {object} label */
async function add(clip, label) {
  /** @type {Answer} */ const added = await api("POST", `clips/${clip}/answers/`, label);
  if (!room.reading.answers.some((each) => each.id === added.id)) room.reading.answers.push(added);
  return added;
}

/** @param {Answer} label */
async function withdraw(label) {
  await api("DELETE", `answers/${label.id}/`);
  room.reading.answers = room.reading.answers.filter((each) => each.id !== label.id);
}

/** @param {Partial<Findings>} findings */
export async function labelMarked(findings) {
  if (!marking) return;
  const { clip, first, last } = marking;
  marking = undefined;
  const added = await add(clip, {
    ...findings,
    first_frame: first,
    last_frame: last,
    shown: selectedClip()?.prediction?.id,
  });
  undoing.push(() => withdraw(added));
  update();
}

export async function undo() {
  await undoing.pop()?.();
  update();
}

/** @param {import("./player.js").Player} player */
export function drawRanges(player) {
  const duration = player.frames.duration;
  /** @param {number} first @param {number} last @param {string} text @param {string} [kind] */
  const bar = (first, last, text, kind = "") => {
    const style = `left: ${(100 * player.frames.times[first]) / duration}%; right: ${100 - (100 * player.frames.endOf(last)) / duration}%`;
    return h("div", { class: `range ${kind}`, style, "aria-hidden": true }, text);
  };
  /** @param {number} first @param {number} last */
  const span = (first, last) => (first === last ? `frame ${first + 1}` : `frames ${first + 1}–${last + 1}`);
  const labels = room.reading.answers.filter(
    (each) => each.clip === room.selected && each.first_frame !== null,
  );
  const open = isMarking() ? marking : undefined;
  fill(
    byId("ranges"),
    labels.map((l) => bar(l.first_frame ?? 0, l.last_frame ?? 0, inWords(l))),
    open && bar(open.first, open.last, "", "marking"),
  );

  /** @param {Answer} label */
  const remove = async (label) => {
    await withdraw(label);
    undoing.push(() => add(label.clip, label).then((again) => (label.id = again.id)));
    update();
  };
  fill(
    byId("labels"),
    button("Mark from here", () => mark("first", player.frames.target)),
    open && [
      button("Mark to here", () => mark("last", player.frames.target)),
      `Label ${span(open.first, open.last)} as`,
      [0, 1, 2, 3].map((grade) => button(`Grade ${grade}`, () => labelMarked({ grade }))),
      button("Pleural", () => labelMarked({ view: "pleural" })),
      button("Cancel", cancelMarking),
    ],
    labels.map((l) =>
      button(
        `Remove: ${inWords(l).toLowerCase()}, ${span(l.first_frame ?? 0, l.last_frame ?? 0)}`,
        () => remove(l),
        "plain",
      ),
    ),
    undoing.length > 0 && button("Undo", undo),
  );
}
