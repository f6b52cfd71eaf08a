// Filling in an exam, or more clips for one. Every change is saved on the phone at once.
import { api } from "../shared/api.js";
import { ask, button, checkbox, field, fill, h, note, reporting } from "../shared/dom.js";
import { identity, when } from "../shared/format.js";
import { askIfEarly, briefing } from "./briefing.js";
import { likelyTime } from "./clock.js";
import { clipName, findExam } from "./exam-state.js";
import { abandon, findDraft, noteRecording, save, startExam } from "./outbox.js";
import { patientBar, tables } from "./parts.js";
import { clipPicker, picksSaved } from "./picker.js";
import { probeGuide } from "./probe-guide.js";
import { scanTime } from "./scan-time.js";
import { sendAll } from "./sender.js";
import { ownLists, ownOutgoing } from "./session.js";
import { readTyped, scoreNote, symptomLines, vitalLines, vitalsForm } from "./vitals.js";
import { changeProtocol } from "./zones.js";

/**
 * @param {string} id @param {string} [zone] that she came to scan @param {string} [replaces] the clip to retake
 * @returns {Promise<import("./parts.js").Screen>}
 */
export async function draftScreen(id, zone, replaces) {
  await picksSaved();
  const found = await findDraft(id);
  if (!found) throw new Error("This draft has been sent, or was left empty.");
  const entry = found;
  import("./exam.js").catch(() => {}); // It comes next, and by then the signal may have gone.
  const sent = entry.examReceived ? await alreadySent(entry) : { clips: [], skipped: [] };
  const problems = h("div", { class: "stack", role: "alert" });
  const store = reporting(() => save(entry));
  /** @type {boolean | undefined} */ let scale2;
  const time = scanTime(
    entry.typed,
    () => likelyTime(entry.recorded ?? { phone: Date.parse(entry.startedAt) }),
    store,
  );
  const picker = clipPicker(entry, sent, { zone, replaces }, onEdit);
  const guide = probeGuide(() => tables().protocols[entry.protocol], zone);
  const vitals = vitalsForm(
    entry.typed,
    () => scale2,
    (name) => {
      if (name in tables().measures) noteRecording(entry);
      onEdit();
      return store();
    },
  );
  const bar = patientBar(entry.patient, Boolean(entry.newPatient));
  const brief = entry.examReceived || entry.newPatient ? undefined : await briefing(entry, store);
  if (!entry.newPatient)
    api("GET", `patients/${entry.patient.id}/`).then(
      ({ name, birth_date, spo2_scale_2 }) => {
        Object.assign(entry.patient, { name, birth_date });
        fill(/** @type {Element} */ (bar.querySelector("h1")), identity(entry.patient));
        scale2 = spo2_scale_2;
        vitals.showScore();
      },
      () => {}, // With no signal, both scales are shown.
    );

  function onEdit() {
    time.draw();
    fill(problems);
  }

  async function send() {
    await picksSaved();
    const [{ read, ...typed }, { scanned_at, ...timed }] = [readTyped(entry.typed), time.read()];
    const errors = [...typed.errors, ...whatIsMissing(entry, read)];
    fill(
      problems,
      errors.map((text) => note("bad", text)),
    );
    if (errors.length || document.querySelector("dialog")) return;
    const warnings = [...typed.warnings, ...timed.warnings];
    const early = askIfEarly(entry, scanned_at);
    const summary = [
      h("p", { class: "card" }, identity(entry.patient)),
      !entry.examReceived && [
        h(
          "p",
          {},
          `Scanned ${when(scanned_at)}.`,
          h("br"),
          h("small", {}, [...vitalLines(read.vitals), ...symptomLines(read.symptoms)].join(" · ")),
        ),
        warnings.length > 0 && note("warn", `Unusual, so check again: ${warnings.join("; ")}.`),
      ],
      early,
      clipsSummary(entry, sent.clips),
      !entry.examReceived && scoreNote(read, scale2),
    ];
    const answers = await ask("Is this the right patient?", summary, "Yes, send");
    if (!answers) return;
    if (early && !answers.has("is_that_scan")) entry.scanOrder = undefined;
    const details = {
      ...read,
      patient: entry.patient.id,
      scanned_at,
      protocol: entry.protocol,
      not_scanned: entry.notScanned,
      expected_clips: entry.clips.length,
    };
    await save({
      ...entry,
      ...(!entry.examReceived && { details, isUntried: true }),
      retake: false,
      state: "queued",
    });
    location.replace(`#/exam/${entry.exam}`);
    sendAll();
  }

  async function discard() {
    const body = "What you have typed and picked here will be removed. Your gallery keeps its own files.";
    if (!(await ask("Discard this draft?", h("p", {}, body), "Discard"))) return;
    await picksSaved();
    await abandon(entry);
    location.replace("#/");
  }

  const element = h(
    "div",
    { class: "stack" },
    bar,
    brief,
    !entry.examReceived && [vitals.element, time.element],
    h("h2", {}, !zone ? "Clips" : replaces ? `Retake ${zone}` : `Another clip of ${zone}`),
    !entry.examReceived && protocolField(entry, () => (picker.draw(), guide.draw())),
    guide.element,
    picker.element,
    problems,
    button("Send", send, "primary wide"),
    h(
      "div",
      { class: "actions spread" },
      h("a", { class: "button", href: `#/patient/${entry.patient.id}` }, "Details and consent"),
      button("Discard", discard),
    ),
  );
  return { element, editsExam: entry.exam };
}

/** Where the patient's page leads, to start a visit. @param {string} id @returns {Promise<import("./parts.js").Screen>} */
export async function startScreen(id) {
  const patient = ownLists().patients.find((each) => each.id === id) ?? (await api("GET", `patients/${id}/`));
  location.replace(await startExam(patient));
  return { element: h("p", { class: "empty" }, "Opening…") };
}

/** The exam's skipped zones, and its other clips: on the server, or on their way. @param {OutboxEntry} entry */
async function alreadySent(entry) {
  const outbox = await ownOutgoing();
  const exam = await findExam(entry.exam, outbox).catch(() => undefined);
  const arrived = exam?.clips ?? [];
  const queued = outbox.filter((each) => each.exam === entry.exam && each.state === "queued");
  const coming = queued
    .flatMap((each) => each.clips)
    .map(({ id, upload, zone }) => ({ id: upload?.id ?? id, zone }));
  const clips = [...arrived, ...coming.filter(({ id }) => !arrived.some((clip) => clip.id === id))];
  return { clips, skipped: Object.keys(exam?.not_scanned ?? {}) };
}

/** @param {OutboxEntry} entry @param {{vitals: Vitals, worried: boolean}} read */
function whatIsMissing(entry, { vitals, worried }) {
  if (entry.clips.some((clip) => !clip.zone)) return ["Give every clip a zone, or remove it."];
  if (entry.clips.length) return [];
  if (entry.examReceived) return ["Pick at least one clip."];
  return vitalLines(vitals).length || worried
    ? []
    : ["This exam is empty. Type a vital sign, or pick a clip."];
}

/** @param {OutboxEntry} entry @param {PlacedClip[]} sent */
function clipsSummary(entry, sent) {
  if (!entry.clips.length) return h("p", {}, "There are no clips. You can add them afterwards.");
  const zones = [...new Set(entry.clips.map((clip) => clip.zone))].sort();
  /** @param {string} side */
  const onSide = (side) => zones.filter((zone) => zone[0] === side).join(", ") || "none";
  const skipped = Object.keys(entry.notScanned).sort();
  const replaced = sent.filter(({ id }) => entry.clips.some((clip) => clip.replaces === id));
  return [
    h("p", {}, `Right side: ${onSide("R")}.`, h("br"), `Left side: ${onSide("L")}.`),
    skipped.length > 0 && h("p", {}, `Could not scan: ${skipped.join(", ")}.`),
    replaced.map((clip) => h("p", {}, `Replaces ${clipName(clip, sent)}, if the new clip is usable.`)),
    checkbox("Left and right are the patient’s own, and are correct", { required: true }),
  ];
}

/** @param {OutboxEntry} entry @param {() => void} redraw */
function protocolField(entry, redraw) {
  const options = Object.values(tables().protocols).map(({ code, name }) =>
    h("option", { value: code, selected: code === entry.protocol }, name),
  );
  const onchange = reporting((event) => {
    changeProtocol(entry, tables().protocols[entry.protocol], tables().protocols[event.target.value]);
    redraw();
    return save(entry);
  });
  return field("Protocol", h("select", { onchange }, options));
}
