// An earlier exam of this patient, beside this one.
import { api } from "../shared/api.js";
import { byId, h, reporting } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { toggleButton } from "../shared/toggle.js";
import { ClipLoop } from "../viewer/loop.js";
import { room, update, zoneName } from "./room.js";

/** The one that she last chose. @type {Reading | undefined} */ let chosen;

/** If this exam has moved to another patient, that choice no longer holds. */
export const earlierExam = () =>
  room.compare && room.reading.earlier_exams.some(({ id }) => id === chosen?.exam.id) ? chosen : undefined;

/** @param {string} id */
async function choose(id) {
  try {
    chosen = await api("GET", `exams/${id}/reading/`);
    room.compare = true;
  } finally {
    update();
  }
}

export function toggleEarlier() {
  if (earlierExam()) return update({ compare: false });
  const [last] = room.reading.earlier_exams;
  if (!last) throw new Error("This is the patient’s first exam.");
  return choose(last.id);
}

const picker = h("select", { "aria-label": "Which earlier exam", "data-key": "earlier" });

/** The button that shows it. The picker keeps its options while they stay the same, so that an open list is not closed. */
export function drawEarlierPicker() {
  const [exams, shown] = [room.reading.earlier_exams, earlierExam()];
  if (String([...picker.options].map((option) => option.value)) !== String(exams.map(({ id }) => id)))
    picker.replaceChildren(...exams.map(({ id, scanned_at }) => new Option(when(scanned_at), id)));
  picker.hidden = !shown || exams.length < 2;
  picker.value = shown?.exam.id ?? "";
  picker.onchange = reporting(() => choose(picker.value));
  if (!picker.isConnected) byId("earlier").append(picker);
  return exams.length > 0 && toggleButton("Earlier exam", Boolean(shown), toggleEarlier);
}

/** @param {Reading} earlier @param {Clip} clip */
function newTile({ exam, signed }, clip) {
  const zone = signed?.content.zones.find(({ code }) => code === clip.zone);
  const grade = zone && zone.grade !== null && `Grade ${zone.grade}`;
  const words =
    zone && [grade, zone.count !== null && `B-lines: ${zone.count}`, ...zone.signs].filter(Boolean);
  const finding = words ? words.join(" · ") || zone.limitation || "Pleural view" : "Not signed";
  const caption = h(
    "small",
    {},
    h("strong", {}, `Earlier: ${when(exam.scanned_at)}`),
    h("br"),
    finding,
    clip.facts?.still && " · Still picture",
  );
  return h("div", { class: "earlier", "data-run": clip.run }, new ClipLoop(clip), caption);
}

/** Its clips, each kept by its run, since a new element would start again. */
export class EarlierTiles {
  /** @type {Map<string | null, HTMLElement>} */ #tiles = new Map();
  /** @type {Reading | undefined} */ #of;

  /** Of the same place on the chest, whatever that place was called then. @param {string} code */
  of(code) {
    const earlier = earlierExam();
    if (earlier !== this.#of) this.#tiles.clear();
    if (!(this.#of = earlier)) return [];
    const clips = earlier.clips.filter(
      (clip) => clip.run && clip.to_read && zoneName(clip.zone, earlier.exam.protocol) === zoneName(code),
    );
    for (const clip of clips)
      if (!this.#tiles.has(clip.run)) this.#tiles.set(clip.run, newTile(earlier, clip));
    const tiles = clips.flatMap((clip) => this.#tiles.get(clip.run) ?? []);
    return tiles.length ? tiles : [h("div", { class: "vacant" }, "No earlier clip")];
  }
}
