// Picking files and placing them on the chest. A tap chooses a clip, and the next tap moves it.
import { chestMap } from "../shared/chest.js";
import { ask, button, checkbox, field, fill, h, note, reporting } from "../shared/dom.js";
import { clipName } from "./exam-state.js";
import { usableFiles } from "./files.js";
import { noteRecording, save } from "./outbox.js";
import { reasonField, tables } from "./parts.js";
import { thumbnail } from "./thumbnail.js";
import { inRecordedOrder, mirrored, proposeZones, rezoned } from "./zones.js";

const REASONS = ["Dressing or wound", "Patient could not turn", "Too painful", "Patient declined"];
const GUESSED = "These files do not say when they were recorded, so they are placed by name. Check each one.";
const SLOW_MS = 30_000;
const SLOW =
  "These are not saved yet. Large files take a while, but if nothing changes, reopen this page, check what you typed and pick them again.";

let adding = Promise.resolve();
/** A big zip takes a while, and she may leave the screen and come back meanwhile. */
export const picksSaved = () => adding;

/** @typedef {{zone?: string, replaces?: string}} Aim the zone that she came to scan, and the clip to retake */

/**
 * @param {OutboxEntry} entry @param {{clips: PlacedClip[], skipped: string[]}} already what the exam has
 * @param {Aim} aim @param {() => unknown} onAdded
 */
export function clipPicker(entry, { clips: sent, skipped }, aim, onAdded) {
  /** @type {OutboxClip | undefined} */ let chosen;
  /** @type {Aim} */ let nextAim = aim;
  let openedAt = Date.now();
  /** @type {Map<string, HTMLElement>} */ const thumbs = new Map();
  const map = h("div", { class: "stack" });
  const problems = h("div", { class: "stack", role: "alert" });
  const share = checkbox("Keep both clips in that zone", {});
  const skippedZones = () => [...skipped, ...Object.keys(entry.notScanned)];
  const protocol = () => tables().protocols[entry.protocol];
  /** @param {[string, Blob | null][]} [files] */
  const commit = (files) => (draw(), save(entry, files));

  /** @param {Aim} forThese */
  function openPicker(forThese) {
    nextAim = forThese;
    openedAt = Date.now();
    input.click();
  }

  /** @param {File[]} picked @param {Aim} aim */
  async function add(picked, { zone, replaces }) {
    const usable = await usableFiles(picked, tables().most_clips - entry.clips.length);
    const { files, isGuessed } = inRecordedOrder(usable.files, openedAt);
    const taken = [...[...sent, ...entry.clips].map((clip) => clip.zone), ...skippedZones()];
    const zones = proposeZones(files, protocol(), taken);
    const isReplaced = entry.clips.some((clip) => clip.replaces === replaces);
    const clips = files.map(({ name, size }, index) => ({
      id: crypto.randomUUID(),
      zone: zone ?? zones[index],
      replaces: index === 0 && !isReplaced ? replaces : undefined,
      isProposed: true,
      name,
      size,
      sent: 0,
      received: false,
    }));
    // They show only once they are safely stored.
    await save(
      { ...entry, clips: [...entry.clips, ...clips] },
      clips.map((clip, i) => [clip.id, files[i].slice(0, undefined, files[i].type)]),
    );
    entry.clips.push(...clips);
    for (const clip of clips) delete entry.notScanned[clip.zone];
    if (clips.length) noteRecording(entry);
    fill(
      problems,
      usable.refusals.map((text) => note("bad", text)),
      isGuessed && !zone && note("warn", GUESSED),
    );
    onAdded();
    await commit();
  }

  /** @param {OutboxClip} clip @param {string} zone */
  function place(clip, zone) {
    if (clip.zone !== zone) Object.assign(clip, { zone, isProposed: false, replaces: undefined });
    delete entry.notScanned[zone];
  }

  /** @param {Zone | undefined} zone @param {OutboxClip} [clip] the one that was tapped */
  async function tap(zone, clip) {
    if (!chosen && !clip && zone) return entry.examReceived ? openPicker({ zone: zone.code }) : skip(zone);
    if (!chosen || chosen === clip) chosen = chosen ? undefined : clip;
    else {
      if (clip && !share.querySelector("input")?.checked) place(clip, chosen.zone);
      place(chosen, zone?.code ?? "");
      chosen = undefined;
    }
    await commit();
  }

  /** @param {Zone} zone */
  async function skip(zone) {
    const value = entry.notScanned[zone.code] ?? "";
    const body = reasonField("Why not? Leave this empty if you will scan it.", REASONS, { value });
    const form = await ask(`Could not scan ${zone.code}, ${zone.name.toLowerCase()}`, body, "Save");
    if (!form) return;
    const reason = String(form.get("reason")).trim();
    if (reason) entry.notScanned[zone.code] = reason;
    else delete entry.notScanned[zone.code];
    await commit();
  }

  function swapSides() {
    entry.notScanned = rezoned(entry.notScanned, mirrored);
    for (const clip of entry.clips) place(clip, mirrored(clip.zone));
    return commit();
  }

  function remove() {
    const id = chosen?.id ?? "";
    entry.clips = entry.clips.filter((clip) => clip.id !== id);
    chosen = undefined;
    return commit([[id, null]]);
  }

  /** @param {Zone | undefined} zone @param {OutboxClip} clip */
  function clipSlot(zone, clip) {
    if (!thumbs.has(clip.id)) thumbs.set(clip.id, thumbnail(clip));
    const onclick = reporting(() => tap(zone, clip));
    return h(
      "button",
      { type: "button", class: "slot", "data-key": clip.id, "aria-pressed": clip === chosen, onclick },
      zone?.code ?? "No zone",
      thumbs.get(clip.id),
      h("small", { title: clip.name, dir: "rtl" }, h("bdi", {}, clip.name.replace(/\.\w+$/, ""))),
    );
  }

  /** @param {Zone} zone */
  function zoneSlots(zone) {
    const clips = entry.clips.filter((clip) => clip.zone === zone.code);
    if (clips.length) return clips.map((clip) => clipSlot(zone, clip));
    const count = sent.filter((clip) => clip.zone === zone.code).length;
    const state = count ? `✓ ${count} sent` : skippedZones().includes(zone.code) ? "Skipped" : "Empty";
    const onclick = reporting(() => tap(zone));
    return h(
      "button",
      { type: "button", class: `slot open ${count ? "filled" : ""}`, "data-key": zone.code, onclick },
      zone.code,
      h("span", { class: "unseen" }, zone.name),
      h("small", {}, state),
    );
  }

  /** A new clip in a filled zone is read beside the others, unless she says which it replaces. @param {OutboxClip} clip */
  function retakeChoice(clip) {
    const isFree = (/** @type {PlacedClip} */ old) =>
      !entry.clips.some((other) => other !== clip && other.replaces === old.id);
    const earlier = sent.filter((old) => old.zone === clip.zone && isFree(old));
    if (!earlier.length) return undefined;
    const options = earlier.map((old) =>
      h("option", { value: old.id, selected: old.id === clip.replaces }, `Replaces ${clipName(old, sent)}`),
    );
    const onchange = reporting((event) => ((clip.replaces = event.target.value || undefined), commit()));
    const keep = h("option", { value: "" }, "Is read as well");
    return field(
      `New in ${clip.zone}: ${clip.name}`,
      h("select", { onchange, "data-key": `${clip.id} retake` }, keep, options),
    );
  }

  function draw() {
    const loose = entry.clips.filter((clip) => !clip.zone).map((clip) => clipSlot(undefined, clip));
    const hint = entry.examReceived
      ? "Tap a clip to move it, or a zone to pick a clip for it."
      : "Tap a clip to move it, or an empty zone if you could not scan it.";
    fill(
      map,
      chestMap(protocol(), zoneSlots),
      loose.length > 0 && [note("warn", "These have no zone yet."), h("div", { class: "loose" }, loose)],
      chosen
        ? note(
            "info",
            h("p", {}, `Tap the zone for ${chosen.name}.`),
            share,
            button("Remove this clip", remove),
          )
        : [h("small", {}, hint), entry.clips.length > 0 && button("Swap left and right", swapSides)],
      entry.clips.map(retakeChoice),
    );
  }

  // It has no `accept`, since a DICOM file may have any name.
  const input = h("input", { type: "file", multiple: true, hidden: true });
  input.onchange = () => {
    const [picked, forThese] = [[...(input.files ?? [])], nextAim];
    fill(problems, note("info", "Saving on this phone…"));
    const addThese = () => add(picked, forThese).catch((error) => fill(problems, note("bad", error.message)));
    const timer = setTimeout(() => fill(problems, note("warn", SLOW)), SLOW_MS);
    adding = adding.then(addThese).finally(() => (clearTimeout(timer), (input.value = "")));
  };
  draw();
  const pick = button("Pick clips", () => openPicker(aim), "wide");
  return { element: h("div", { class: "stack" }, input, pick, problems, map), draw };
}
