// One waiting study: its patient, its exam, its clips' zones, and sending it on.
import { api } from "../shared/api.js";
import { ask, button, embedded, field, fill, h, note, redraw, reporting, toast } from "../shared/dom.js";
import { identity, when } from "../shared/format.js";
import { clipRow, DISCARD } from "./inbox-clips.js";
import { draftOf, keepDraft } from "./inbox-draft.js";
import { confirmDespiteName, patientChooser, scannerSays } from "./inbox-patient.js";

/** @typedef {Api<"WaitingStudy">} Study */
/** @typedef {{patient: Identity} & Api<"Candidate">} Chosen */

/** @param {number} count */
const clips = (count) => `${count} ${count === 1 ? "clip" : "clips"}`;

/** @param {number} count */
async function confirmDeleting(count) {
  const body = h(
    "p",
    { tabIndex: -1, autofocus: true },
    "No physician will see them. Only the scanner can send them again.",
  );
  return (await ask(`Delete ${clips(count)}?`, body, "Delete")) !== null;
}

/** @param {Study} study @param {() => Promise<unknown>} refresh */
export function studyView(study, refresh) {
  /** @type {Record<string, Protocol>} */ const protocols = embedded("protocols");
  /** @type {Map<string, ReturnType<typeof clipRow>>} */ const rows = new Map();
  /** @type {Chosen | null} */ let chosen = null;
  const draft = draftOf(study.id);
  const [who, visit, tools, list, bar] = Array.from({ length: 5 }, () => h("div", { class: "stack" }));
  const outcome = h("div", { role: "alert", class: "stack" });
  let isSending = false;

  const exam = () => study.exam ?? chosen?.exams.find(({ id }) => id === draft.exam);
  const protocol = () =>
    protocols[exam()?.protocol ?? draft.protocol ?? study.protocol ?? Object.keys(protocols)[0]];
  /** @param {Study["instances"][number]} clip */
  const zoneOf = (clip) => draft.zones[`${protocol().code} ${clip.id}`] ?? clip.zones[protocol().code];
  /** @param {string} clip @param {string} zone */
  const setZone = (clip, zone) => (draft.zones[`${protocol().code} ${clip}`] = zone);

  /** @param {Identity | null} patient */
  async function choose(patient) {
    chosen = patient && { patient, ...(await api("GET", `inbox/${study.id}/patients/${patient.id}/`)) };
    if (draft.patient !== patient?.id) draft.exam = undefined;
    draft.patient = patient?.id;
    drawPatient();
    draw();
  }

  function drawPatient() {
    if (!chosen) return (fill(who, patientChooser(study, choose)), fill(visit));
    const change = !study.exam && button("Change", () => choose(null), "plain");
    const warning =
      chosen.names_another && note("bad", "The scanner names somebody else. Check before you send.");
    fill(
      who,
      h("h2", {}, "Patient"),
      h("div", { class: "card actions spread" }, identity(chosen.patient), change),
      warning,
    );
    drawVisit(chosen.exams);
  }

  /** @param {Api<"JoinedExam">[]} exams */
  function drawVisit(exams) {
    /** @param {"exam" | "protocol"} name @param {string[][]} options @param {string} value */
    function select(name, options, value) {
      const onchange = () => ((draft[name] = element.value), drawVisit(exams), draw());
      const choices = options.map(([code, label]) => new Option(label, code, false, code === value));
      const element = h("select", { "data-key": name, onchange }, choices);
      return element;
    }
    const earlier = exams.map(({ id, scanned_at, operator }) => [id, `${when(scanned_at)}, by ${operator}`]);
    const options = [["", "Choose…"], ...earlier, ["new", "A new exam"]];
    const names = Object.values(protocols).map(({ code, name }) => [code, name]);
    fill(
      visit,
      !study.exam &&
        exams.length > 0 &&
        field("Add them to the exam of", select("exam", options, draft.exam ?? "")),
      !exam() && field("Protocol", select("protocol", names, protocol().code)),
    );
  }

  function fillInOrder() {
    const taken = study.instances.map(zoneOf);
    const free = protocol().zones.filter(({ code }) => !taken.includes(code));
    for (const clip of study.instances) if (!zoneOf(clip)) setZone(clip.id, free.shift()?.code ?? "");
    draw();
    toast("Check each zone against its picture.");
  }

  function draw() {
    keepDraft(study.id, draft);
    const elements = study.instances.map((clip) => {
      const row =
        rows.get(clip.id) ?? clipRow(clip, rows.size + 1, (zone) => (setZone(clip.id, zone), draw()));
      rows.set(clip.id, row);
      row.show(protocol(), zoneOf(clip));
      return row.element;
    });
    if (elements.length !== list.children.length || elements.some((each) => !list.contains(each)))
      fill(list, elements);
    const canFill = study.instances.some((clip) => !zoneOf(clip));
    redraw(tools, h("h2", {}, "Zones"), canFill && button("Fill in the protocol’s order", fillInOrder));
    const send = h(
      "button",
      { class: "primary", "data-key": "send", onclick: () => run(sendOn) },
      isSending ? "Sending…" : "Send for reading",
    );
    redraw(bar, send);
  }

  async function sendOn() {
    const given = study.instances.filter((clip) => zoneOf(clip));
    const unwanted = given.filter((clip) => zoneOf(clip) === DISCARD).map(({ id }) => id);
    const zones = Object.fromEntries(
      given.filter(({ id }) => !unwanted.includes(id)).map((clip) => [clip.id, zoneOf(clip)]),
    );
    const count = Object.keys(zones).length;
    if (!chosen) throw new Error("Choose the patient first.");
    if (!study.exam && chosen.exams.length && !draft.exam)
      throw new Error("Choose the exam that they belong to.");
    if (!count) throw new Error("Give at least one clip its zone.");
    const despite_name = chosen.names_another && !study.exam;
    if (despite_name && !(await confirmDespiteName(study, chosen.patient))) return;
    if (unwanted.length && !(await confirmDeleting(unwanted.length))) return;
    const filing = {
      patient: chosen.patient.id,
      exam: exam()?.id,
      protocol: protocol().code,
      zones,
      despite_name,
    };
    await api("POST", `inbox/${study.id}/file/`, filing);
    if (unwanted.length) await api("POST", `inbox/${study.id}/discard/`, { instances: unwanted });
    toast(`${clips(count)} sent for reading. The exam is under Visits, where vital signs can be added.`);
  }

  async function deleteAll() {
    const instances = study.instances.map(({ id }) => id);
    if (await confirmDeleting(instances.length))
      await api("POST", `inbox/${study.id}/discard/`, { instances });
  }

  /** @param {() => Promise<unknown>} act */
  async function run(act) {
    if (isSending) return;
    isSending = true;
    fill(outcome);
    draw();
    await act().catch((error) => fill(outcome, note("bad", error.message)));
    isSending = false;
    outcome.scrollIntoView({ block: "nearest" });
    draw();
    await refresh();
  }

  /** More clips may arrive, or a colleague may file some. @param {Study} fresh */
  function update(fresh) {
    const hasMoved = fresh.exam?.id !== study.exam?.id || fresh.patient?.id !== study.patient?.id;
    study = fresh;
    return hasMoved ? reporting(choose)(study.patient) : draw();
  }

  async function start() {
    const kept =
      !study.exam && draft.patient && (await api("GET", `patients/${draft.patient}/`).catch(() => null));
    await choose(kept || study.patient).catch((error) => {
      fill(who, note("warn", h("p", {}, error.message), button("Try again", start)));
    });
  }

  start();
  const from = h("p", { class: "quiet" }, `${study.device_name}, ${when(study.scanned_at)}. It says:`);
  const element = h(
    "div",
    { class: "stack" },
    h("div", {}, h("a", { class: "button plain", href: "#" }, "‹ Inbox")),
    h("h1", { tabIndex: -1 }, "Clips from the scanner"),
    h("div", {}, from, scannerSays(study)),
    [who, visit, tools, list, outcome, bar],
    button("Delete all of these clips", () => run(deleteAll), "plain"),
  );
  return { element, update };
}
