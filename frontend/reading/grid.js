// All zones looping together, laid out as the chest.
import { chestMap } from "../shared/chest.js";
import { badge, byId, fill, h, redraw } from "../shared/dom.js";
import { progress } from "../shared/format.js";
import { findingsOf, hasUnsigned, isUnread } from "./answers.js";
import { earlierTile, loop, resumeLoops } from "./loop.js";
import {
  clipsInOrder,
  earlierClip,
  inWords,
  isLocked,
  isSetAside,
  modelInWords,
  onChange,
  room,
  signedAnswer,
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
  const element = h(
    "button",
    { type: "button", class: "tile", "data-key": clip.id, title: zoneName(clip.zone), onclick },
    loopOf(clip),
    words,
  );
  tiles.set(clip.id, { element, words });
  return element;
}

/** @param {Clip} clip */
export const clipBadges = (clip) => [
  clip.withdrawn && badge("warn", "Withdrawn"),
  !clip.withdrawn && clip.superseded_by && badge("warn", "Replaced"),
  clip.to_read && clip.is_late && badge("warn", "Late"),
  clip.hold && badge("warn", "Held"),
];

/** @param {Clip} clip */
function footnote(clip) {
  const signed = signedAnswer(clip);
  if (!clip.run) return clip.failure || progress(clip);
  if (isSetAside(clip)) return "Not counted";
  if (signed && (isLocked(clip) || !hasUnsigned(clip))) return `Signed by ${signed.reader}`;
  return room.reading.signed && hasUnsigned(clip) ? "Not signed yet" : modelInWords(clip);
}

/** @param {Clip} clip */
function wordsOf(clip) {
  const findings = findingsOf(clip);
  const verdict = inWords(findings);
  return [
    h("strong", {}, clip.zone),
    isUnread(clip) && badge("info", "To read"),
    verdict && (isSetAside(clip) ? badge("info", verdict) : badge("ok", `✓ ${verdict}`)),
    findings.sliding === false && badge("bad", "No sliding"),
    findings.effusion && badge("bad", "Effusion"),
    findings.consolidation && badge("bad", "Consolidation"),
    findings.wrong_zone && badge("warn", "Wrong zone"),
    clipBadges(clip),
    clip.warnings.length > 0 && badge("bad", "Check patient"),
    h("small", {}, footnote(clip)),
  ];
}

export const toggleSetAside = () => update({ showSetAside: !room.showSetAside });

/** Rebuilt only when its clips change, since that interrupts them. */
function arrange() {
  const { exam, clips, previous } = room.reading;
  const setAside = clips.filter(isSetAside).length;
  const wanted = JSON.stringify([
    exam.id,
    room.compare,
    previous?.exam.id,
    setAside,
    room.showSetAside,
    exam.not_scanned,
    clipsInOrder().map((c) => [c.id, c.zone, c.run, c.failure]),
  ]);
  if (wanted === layout) return;
  [layout, tiles] = [wanted, new Map()];
  const label = `${room.showSetAside ? "Hide" : "Show"} replaced and withdrawn clips (${setAside})`;
  const map = chestMap(tables.protocols[exam.protocol], zoneContent);
  for (const zone of map.querySelectorAll(".zone")) zone.classList.toggle("compared", room.compare);
  fill(
    byId("grid"),
    map,
    clipsInOrder()
      .filter((clip) => !clip.zone)
      .map(tile),
    setAside > 0 &&
      h("div", {}, h("button", { type: "button", "data-key": "set-aside", onclick: toggleSetAside }, label)),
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
    shown.element.tabIndex = clip.id === room.selected ? 0 : -1; // Tab passes the other tiles by.
    shown.element.classList.toggle("set-aside", isSetAside(clip));
    redraw(shown.words, wordsOf(clip));
  }
});
