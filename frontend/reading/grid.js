// All zones looping together, laid out as the chest.
import { chestMap } from "../shared/chest.js";
import { badge, button, byId, fill, h } from "../shared/dom.js";
import { progress } from "../shared/format.js";
import { findingsOf } from "./answers.js";
import { earlierTile, loop, resumeLoops } from "./loop.js";
import {
  clipsInOrder,
  earlierClip,
  inWords,
  modelInWords,
  onChange,
  room,
  tables,
  update,
  zoneName,
} from "./room.js";

/** @type {Map<string, {element: HTMLElement, dispose: () => void}>} */ const loops = new Map();
/** @type {Map<string, {element: HTMLElement, words: HTMLElement}>} */ let tiles = new Map();
let layout = "";

/** @param {Clip} clip */
function loopOf(clip) {
  if (!clip.run) return h("span", { class: "loop" }, clip.failure ? "Cannot be shown" : "Being prepared");
  if (!loops.has(clip.run)) loops.set(clip.run, loop(clip));
  return loops.get(clip.run)?.element;
}

/** @param {Zone} zone */
function zoneContent(zone) {
  const { not_scanned } = room.reading.exam;
  const clips = clipsInOrder().filter((clip) => clip.zone === zone.code);
  const earlier = room.compare ? earlierClip(zone.code) : undefined;
  const why = not_scanned[zone.code] ? `Not scanned: ${not_scanned[zone.code]}` : "No clip";
  return [
    clips.length ? clips.map(tile) : h("div", { class: "vacant" }, h("strong", {}, zone.code), why),
    room.compare && earlierTile(earlier, earlier && loopOf(earlier)),
  ];
}

/** @param {Clip} clip */
function tile(clip) {
  const words = h("span", { class: "words" });
  const onclick = () => update({ selected: clip.id, large: Boolean(clip.run) });
  const onfocus = () => room.selected !== clip.id && update({ selected: clip.id });
  const element = h(
    "button",
    { type: "button", class: "tile", "data-key": clip.id, title: zoneName(clip.zone), onclick, onfocus },
    loopOf(clip),
    words,
  );
  tiles.set(clip.id, { element, words });
  return element;
}

/** @param {Clip} clip */
function wordsOf(clip) {
  const own = inWords(findingsOf(clip.id));
  return [
    h("strong", {}, clip.zone),
    clip.run && (own ? badge("ok", `✓ ${own}`) : badge("info", "To read")),
    clip.superseded_by && badge("warn", "Replaced"),
    clip.hold && badge("warn", "Held"),
    clip.warnings.length > 0 && badge("bad", "Check patient"),
    h("small", {}, clip.run ? modelInWords(clip) : clip.failure || progress(clip)),
  ];
}

/** Rebuilt only when its clips change, since that interrupts them. */
function arrange() {
  const { exam, clips, previous } = room.reading;
  const wanted = JSON.stringify([
    exam.id,
    room.compare,
    previous?.exam.id,
    clips.length,
    clipsInOrder().map((c) => [c.id, c.run, c.failure]),
  ]);
  if (wanted === layout) return;
  [layout, tiles] = [wanted, new Map()];
  const replaced = clips.filter((clip) => clip.superseded_by).length;
  const toggle = () => update({ showSuperseded: !room.showSuperseded });
  const map = chestMap(tables.protocols[exam.protocol], zoneContent);
  for (const zone of map.querySelectorAll(".zone")) zone.classList.toggle("compared", room.compare);
  fill(
    byId("grid"),
    map,
    clipsInOrder()
      .filter((clip) => !clip.zone)
      .map(tile),
    replaced > 0 &&
      h("div", {}, button(`${room.showSuperseded ? "Hide" : "Show"} replaced clips (${replaced})`, toggle)),
  );
  for (const [run, each] of loops) if (!each.element.isConnected) (each.dispose(), loops.delete(run));
  resumeLoops();
}

export const focusSelected = () => tiles.get(room.selected)?.element.focus();

onChange(() => {
  arrange();
  byId("grid").hidden = room.large;
  for (const clip of clipsInOrder()) {
    const shown = tiles.get(clip.id);
    if (!shown) continue;
    shown.element.setAttribute("aria-current", String(clip.id === room.selected));
    fill(shown.words, wordsOf(clip));
  }
});
