// All zones looping together, laid out as the chest.
import { lastSigned } from "../care/room.js";
import { chestMap } from "../shared/chest.js";
import { badge, byId, h, redraw } from "../shared/dom.js";
import { progress } from "../shared/format.js";
import { ClipLoop } from "../viewer/loop.js";
import { outlinesAreOn, outlinesButton, outlinesLegend } from "../viewer/outlines.js";
import { flagInWords, flagsOf, hasMap } from "../viewer/signs.js";
import { findingsOf, hasUnsigned, isUnread } from "./answers.js";
import { earlierExam, EarlierTiles } from "./earlier.js";
import { clipsInOrder, isLocked, isSetAside, room, signedAnswer, update, zoneName } from "./room.js";
import { keepChildren } from "./tiles.js";
import { inWords, modelGradeInWords, sentence } from "./words.js";

/** By clip. @type {Map<string, {element: HTMLElement, words: HTMLElement}>} */ const tiles = new Map();
/** By protocol. @type {Map<string, HTMLElement>} */ const maps = new Map();
const earlierTiles = new EarlierTiles();

/** @param {string} id */
function newTile(id) {
  const words = h("span", { class: "words" });
  const onclick = () => update({ selected: id, large: true });
  const element = h("button", { type: "button", class: "tile", "data-key": id, onclick }, words);
  return { element, words };
}

/** @param {Clip} clip @param {Element | null} current */
function pictureOf(clip, current) {
  if (!clip.run) return h("span", { class: "loop" }, clip.failure ? "Cannot be shown" : "Being prepared");
  if (!(current instanceof ClipLoop) || current.clip.run !== clip.run) return new ClipLoop(clip);
  current.update(clip);
  return current;
}

/** @param {Clip} clip */
function tile(clip) {
  const { element, words } = tiles.get(clip.id) ?? newTile(clip.id);
  tiles.set(clip.id, { element, words });
  const picture = pictureOf(clip, element.firstElementChild);
  keepChildren(element, [picture, words]);
  element.title = zoneName(clip.zone);
  element.setAttribute("aria-current", String(clip.id === room.selected));
  element.tabIndex = clip.id === room.selected ? 0 : -1; // Tab passes the other tiles by.
  element.classList.toggle("set-aside", isSetAside(clip));
  redraw(words, wordsOf(clip));
  return element;
}

/** @param {string} zone */
const lastLine = (zone) =>
  lastSigned(zone) && h("small", { class: "last" }, `Last signed ${lastSigned(zone)}`);

/** @param {string} zone @param {Clip[]} clips */
function zoneContent(zone, clips) {
  const reason = room.reading.exam.not_scanned[zone];
  const vacant = h(
    "div",
    { class: "vacant" },
    h("strong", {}, zone),
    reason ? `Not scanned: ${reason}` : "No clip",
    lastLine(zone),
  );
  const own = clips.length ? clips.map(tile) : [vacant];
  return [...own, ...earlierTiles.of(zone)];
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
  return room.reading.signed && hasUnsigned(clip) ? "Not signed yet" : modelGradeInWords(clip);
}

/** @param {Clip} clip */
function wordsOf(clip) {
  const findings = findingsOf(clip);
  const verdict = inWords(findings);
  const counted = findings.b_line_count ? ` (${findings.b_line_count})` : "";
  return [
    h("strong", {}, clip.zone),
    isUnread(clip) && badge("info", "To read"),
    verdict && (isSetAside(clip) ? badge("info", verdict) : badge("ok", `✓ ${verdict}${counted}`)),
    findings.sliding === false && badge("bad", "No sliding"),
    findings.effusion && badge("bad", "Effusion"),
    findings.consolidation && badge("bad", "Consolidation"),
    findings.lung_point && badge("bad", "Lung point"),
    !isSetAside(clip) &&
      !isLocked(clip) && // Beside signed answers, the model’s word would pass for one.
      flagsOf(clip).map((flag) => findings[flag.name] === null && badge("warn", sentence(flagInWords(flag)))),
    findings.wrong_zone && badge("warn", "Wrong zone"),
    clip.facts?.still && badge("info", "Still picture"), // It must not pass for a lung that does not slide.
    clipBadges(clip),
    clip.warnings.length > 0 && badge("bad", "Check patient"),
    h("small", {}, footnote(clip)),
    lastLine(clip.zone),
  ];
}

export const toggleSetAside = () => update({ showSetAside: !room.showSetAside });

export const focusSelected = () => tiles.get(room.selected)?.element.focus();

export function drawGrid() {
  const { protocol } = room.reading.exam;
  const clips = clipsInOrder();
  /** @param {string} zone */
  const clipsOf = (zone) => clips.filter((clip) => clip.zone === zone);
  for (const id of tiles.keys()) if (!clips.some((clip) => clip.id === id)) tiles.delete(id);

  const map = maps.get(protocol) ?? chestMap(room.tables.protocols[protocol], () => []);
  maps.set(protocol, map);
  keepChildren(byId("chest"), [map, ...clipsOf("").map(tile)]);
  for (const cell of map.querySelectorAll(".zone")) {
    const zone = cell.getAttribute("data-zone") ?? "";
    cell.classList.toggle("compared", Boolean(earlierExam()));
    keepChildren(cell, zoneContent(zone, clipsOf(zone)));
  }
  const setAside = room.reading.clips.filter(isSetAside).length;
  const label = `${room.showSetAside ? "Hide" : "Show"} replaced and withdrawn clips (${setAside})`;
  const toggle = h("button", { type: "button", "data-key": "set-aside", onclick: toggleSetAside }, label);
  redraw(
    byId("grid-actions"),
    clips.some(hasMap) && [outlinesButton(), outlinesAreOn() && outlinesLegend({ withAnatomy: false })],
    setAside > 0 && toggle,
  );
  byId("grid").hidden = room.large;
}
