// Filling in an exam, or more clips for one. Every change is saved on the phone at once.
import { api } from "../shared/api.js";
import { ask, button, checkbox, field, fill, h, note, reporting } from "../shared/dom.js";
import { identity } from "../shared/format.js";
import { discard, newDraft, save, sendAll } from "./outbox.js";
import { patientBar, tables } from "./parts.js";
import { clipPicker } from "./picker.js";
import { ownOutgoing } from "./session.js";
import { readVitals, scoreNote, vitalsForm } from "./vitals.js";

/** A draft is stored at its first change, so a stray tap leaves nothing behind. @type {Outgoing | undefined} */
let unsaved;

/** @param {Identity} patient @param {Exam} [exam] @param {string} [zone] */
export function startExam(patient, exam, zone) {
  unsaved = newDraft(patient, exam);
  location.hash = `#/draft/${unsaved.id}${zone ? `/${zone}` : ""}`;
}

/** @param {string} id @param {string} [zone] @returns {Promise<import("./parts.js").Screen>} */
export async function draftScreen(id, zone) {
  const found =
    (await ownOutgoing()).find((each) => each.id === id) ?? (unsaved?.id === id ? unsaved : undefined);
  if (found?.state !== "draft") throw new Error("This draft has been sent, or was left empty.");
  const entry = found;
  /** @type {boolean | undefined} */ let scale2;
  const picker = clipPicker(entry, zone);
  const vitals = vitalsForm(
    entry,
    () => scale2,
    reporting(() => save(entry)),
  );
  const problems = h("div", { class: "stack", role: "alert" });
  api("GET", `patients/${entry.patient.id}/`).then(
    (patient) => ((scale2 = patient.spo2_scale_2), vitals.showScore()),
    () => {}, // With no signal, both scales are shown.
  );

  async function send() {
    const { errors, doubts, vitals: signs } = readVitals(entry.typed);
    if (entry.clips.some((clip) => !clip.zone)) errors.push("Give every clip a zone, or remove it.");
    if (entry.examReceived && !entry.clips.length) errors.push("Pick at least one clip.");
    fill(
      problems,
      errors.map((text) => note("bad", text)),
    );
    if (errors.length) return;
    const summary = [
      h("p", { class: "card" }, identity(entry.patient)),
      entry.clips.length
        ? sidesSummary(entry)
        : h("p", {}, "There are no clips. You can add them afterwards."),
      doubts.length > 0 && note("warn", `Unusual, so check again: ${doubts.join("; ")}.`),
      !entry.examReceived && scoreNote(entry, scale2),
    ];
    if (!(await ask("Is this the right patient?", summary, "Yes, send"))) return;
    const { indication = "", history = "", position = "", worried } = entry.typed;
    const details = {
      ...{ patient: entry.patient.id, scanned_at: entry.startedAt, protocol: entry.protocol },
      ...{ indication, history, position, vitals: signs, worried: Boolean(worried) },
      ...{ not_scanned: entry.notScanned, expected_clips: entry.clips.length },
    };
    await save({ ...entry, details, state: "queued" });
    unsaved = undefined;
    location.replace(`#/exam/${entry.exam}`);
    sendAll();
  }

  async function abandon() {
    const body = h(
      "p",
      {},
      "What you have typed and picked here will be removed. Your gallery keeps its own files.",
    );
    if (!(await ask("Discard this draft?", body, "Discard"))) return;
    await discard(entry);
    unsaved = undefined;
    location.replace("#/");
  }

  const replaces = checkbox("These replace the earlier clips of their zones", {
    checked: entry.retake,
    onchange: reporting((event) => ((entry.retake = event.target.checked), save(entry))),
  });
  const element = h(
    "div",
    { class: "stack" },
    patientBar(entry.patient),
    !entry.examReceived && vitals.element,
    h("h2", {}, zone ? `Retake ${zone}` : "Clips"),
    entry.examReceived ? replaces : protocolField(entry, picker.draw),
    picker.element,
    problems,
    button("Send", send, "primary wide"),
    h(
      "div",
      { class: "actions spread" },
      h("a", { class: "button", href: `#/patient/${entry.patient.id}` }, "Details and consent"),
      button("Discard", abandon),
    ),
  );
  return { element };
}

/** @param {Outgoing} entry */
function sidesSummary(entry) {
  /** @param {string} side */
  const zones = (side) =>
    [...new Set(entry.clips.map((clip) => clip.zone).filter((zone) => zone[0] === side))].sort().join(", ") ||
    "none";
  return [
    h("p", {}, `Right side: ${zones("R")}.`, h("br"), `Left side: ${zones("L")}.`),
    checkbox("Left and right are the patient’s own, and are correct", { required: true }),
  ];
}

/** @param {Outgoing} entry @param {() => void} redraw */
function protocolField(entry, redraw) {
  const options = Object.values(tables.protocols).map(({ code, name }) =>
    h("option", { value: code, selected: code === entry.protocol }, name),
  );
  const onchange = reporting((event) => {
    const [before, after] = [entry.protocol, event.target.value].map((code) => tables.protocols[code].zones);
    /** The same code is another place in another protocol. @param {string} code */
    const carried = (code) =>
      after.find((zone) => zone.name === before.find((old) => old.code === code)?.name)?.code ?? "";
    for (const clip of entry.clips) clip.zone = carried(clip.zone);
    const skipped = Object.entries(entry.notScanned).map(([code, why]) => [carried(code), why]);
    Object.assign(entry, {
      protocol: event.target.value,
      notScanned: Object.fromEntries(skipped.filter(([code]) => code)),
    });
    redraw();
    return save(entry);
  });
  return field("Protocol", h("select", { onchange }, options));
}
