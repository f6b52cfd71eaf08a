// Picking files and placing them on the chest. A tap chooses a clip, and the next tap moves it.
import { chestMap } from "../shared/chest.js";
import { ask, button, checkbox, field, fill, h, note, reporting } from "../shared/dom.js";
import { save } from "./outbox.js";
import { tables } from "./parts.js";
import { fileOf } from "./store.js";
import { proposeZones } from "./zones.js";

const MOST_BYTES = 2 ** 30;
const THUMB_PX = 160;
const REASONS = ["Dressing or wound", "Patient could not turn", "Too painful", "Patient declined"];

/** @param {Outgoing} entry @param {string} [onlyZone] for a retake of one zone */
export function clipPicker(entry, onlyZone) {
  /** @type {OutgoingClip | undefined} */ let chosen;
  /** @type {Map<string, HTMLElement>} */ const thumbs = new Map();
  const [map, problems] = [h("div", { class: "stack" }), h("div", { class: "stack", role: "alert" })];
  const share = checkbox("Keep both clips in that zone", {});
  const protocol = () => tables.protocols[entry.protocol];
  /** @param {[string, Blob | null][]} [files] */
  const commit = (files) => (draw(), save(entry, files));

  /** @param {File[]} picked */
  async function add(picked) {
    const files = picked
      .filter((file) => file.size <= MOST_BYTES)
      .slice(0, tables.most_clips - entry.clips.length);
    const refused = picked.filter((file) => !files.includes(file)).map((file) => file.name);
    const limits = `A file may be up to 1 GB, and an exam may have ${tables.most_clips}.`;
    fill(problems, refused.length > 0 && note("bad", `Not added: ${refused.join(", ")}. ${limits}`));
    const zones = proposeZones(files, protocol(), [
      ...entry.clips.map((c) => c.zone),
      ...Object.keys(entry.notScanned),
    ]);
    const clips = files.map(({ name, size }, index) => {
      return {
        id: crypto.randomUUID(),
        zone: onlyZone ?? zones[index],
        name,
        size,
        sent: 0,
        received: false,
      };
    });
    for (const clip of clips) delete entry.notScanned[clip.zone];
    // They show only once they are safely stored.
    await save(
      { ...entry, clips: [...entry.clips, ...clips] },
      clips.map((clip, i) => [clip.id, files[i].slice(0, undefined, files[i].type)]),
    );
    entry.clips.push(...clips);
    await commit();
  }

  /** @param {Zone | undefined} zone @param {OutgoingClip} [clip] the one that was tapped */
  async function tap(zone, clip) {
    if (!chosen && !clip && zone) return skip(zone);
    if (!chosen || chosen === clip) chosen = chosen ? undefined : clip;
    else {
      if (clip && !share.querySelector("input")?.checked) clip.zone = chosen.zone;
      delete entry.notScanned[(chosen.zone = zone?.code ?? "")];
      chosen = undefined;
    }
    await commit();
  }

  /** @param {Zone} zone */
  async function skip(zone) {
    if (entry.examReceived) return input.click();
    const reason = h("input", {
      name: "reason",
      list: "reasons",
      maxLength: 200,
      value: entry.notScanned[zone.code] ?? "",
    });
    const body = [
      field("Why not? Leave this empty if you will scan it.", reason),
      h(
        "datalist",
        { id: "reasons" },
        REASONS.map((value) => h("option", { value })),
      ),
    ];
    if (!(await ask(`Could not scan ${zone.code}, ${zone.name.toLowerCase()}`, body, "Save"))) return;
    if (reason.value.trim()) entry.notScanned[zone.code] = reason.value.trim();
    else delete entry.notScanned[zone.code];
    await commit();
  }

  function swapSides() {
    /** @param {string} code */
    const mirrored = (code) => code && (code[0] === "L" ? "R" : "L") + code.slice(1);
    for (const clip of entry.clips) delete entry.notScanned[(clip.zone = mirrored(clip.zone))];
    return commit();
  }

  function remove() {
    const id = chosen?.id ?? "";
    entry.clips = entry.clips.filter((clip) => clip.id !== id);
    chosen = undefined;
    return commit([[id, null]]);
  }

  /** @param {Zone | undefined} zone @param {OutgoingClip} clip */
  function clipSlot(zone, clip) {
    if (!thumbs.has(clip.id)) thumbs.set(clip.id, thumbnail(clip));
    const properties = {
      type: "button",
      class: "slot",
      "data-key": clip.id,
      "aria-pressed": clip === chosen,
    };
    const content = [
      zone?.code ?? "No zone",
      thumbs.get(clip.id),
      h("small", { title: clip.name, dir: "rtl" }, h("bdi", {}, clip.name.replace(/\.\w+$/, ""))),
    ];
    return h("button", { ...properties, onclick: reporting(() => tap(zone, clip)) }, content);
  }

  /** @param {Zone} zone */
  function zoneSlots(zone) {
    const clips = entry.clips.filter((clip) => clip.zone === zone.code);
    if (clips.length) return clips.map((clip) => clipSlot(zone, clip));
    const label = [
      zone.code,
      h("span", { class: "unseen" }, zone.name),
      h("small", {}, entry.notScanned[zone.code] ? "Skipped" : "Empty"),
    ];
    return h(
      "button",
      { type: "button", class: "slot open", "data-key": zone.code, onclick: reporting(() => tap(zone)) },
      label,
    );
  }

  function draw() {
    const loose = entry.clips.filter((clip) => !clip.zone).map((clip) => clipSlot(undefined, clip));
    const hint = entry.examReceived
      ? "Tap a clip to move it."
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
    );
  }

  const input = h("input", { type: "file", multiple: true, hidden: true });
  input.onchange = reporting(() => add([...(input.files ?? [])]).finally(() => (input.value = "")));
  draw();
  return {
    element: h(
      "div",
      { class: "stack" },
      input,
      button("Pick clips", () => input.click(), "wide"),
      problems,
      map,
    ),
    draw,
  };
}

/** A phone cannot play every scanner's files, so the server's picture may be the first. @param {OutgoingClip} clip */
function thumbnail(clip) {
  const holder = h("span", { class: "thumb", "aria-hidden": true }, "File");
  fileOf(clip.id).then((blob) => {
    if (!blob) return;
    const source = URL.createObjectURL(blob);
    const isPicture = blob.type.startsWith("image/");
    const media = isPicture ? h("img") : h("video", { muted: true, playsInline: true, preload: "auto" });
    // A phone has few video decoders, so one frame is copied and the video let go.
    const release = () => (URL.revokeObjectURL(source), media.removeAttribute("src"));
    const copy = () => {
      const canvas = h("canvas", { class: "thumb", width: THUMB_PX, height: THUMB_PX });
      canvas.getContext("2d")?.drawImage(media, 0, 0, THUMB_PX, THUMB_PX);
      fill(holder, canvas);
      release();
    };
    if (media instanceof HTMLVideoElement) {
      media.onloadedmetadata = () => (media.currentTime = Math.min(media.duration / 2, 1));
      media.onseeked = () => (copy(), media.load());
    } else media.onload = copy;
    Object.assign(media, { onerror: release, src: source });
  });
  return holder;
}
