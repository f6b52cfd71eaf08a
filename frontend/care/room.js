// The patient's course, as the reading room keeps it in sight.
import { onReading, room, update, zoneName } from "../reading/room.js";
import { api, coalesced } from "../shared/api.js";
import { badge, button, byId, h, note, redraw } from "../shared/dom.js";
import { comparison } from "./comparison.js";
import { pointsOf } from "./course.js";
import { dayText, scanDay } from "./days.js";
import { summaryLines } from "./summary.js";
import { trends } from "./trends.js";

const FRESH_MS = 20_000;
/** @type {{about: string, record: PatientRecord} | undefined} */ let fetched;
let asked = { version: "", at: 0 };
let hasFailed = false;

/** An exam may move to another patient, and nothing of the first may then stay in sight. */
const about = () => `patients/${room.reading.exam.patient.id}/record/?around=${room.reading.exam.id}`;
const record = () => (fetched?.about === about() ? fetched.record : undefined);

/** With her own answers in the place of this exam's signed ones. */
function points() {
  const { exam, preview } = room.reading;
  const today = { zones: preview.zones, vitals: exam.vitals };
  return pointsOf(record()?.exams ?? []).map((each) => (each.id === exam.id ? { ...each, ...today } : each));
}

/** The signed exams before this one, the latest first. */
function earlier() {
  const scanned = Date.parse(room.reading.exam.scanned_at);
  return points()
    .filter((point) => point.isSigned && Date.parse(point.scanned_at) < scanned)
    .reverse();
}

/** What was last signed of this place on the chest, if anything. @param {string} code */
export function lastSigned(code) {
  for (const { zones, scanned_at, unlike } of earlier()) {
    const zone = zones.find(({ name }) => name === zoneName(code));
    if (!zone || (zone.limitation && !zone.signs.length)) continue;
    const grade = zone.limitation || (zone.grade === null ? "pleural view" : `grade ${zone.grade}`);
    const count = zone.count === null ? "" : ` (${zone.count})`;
    const signs = zone.signs.map((sign) => `, ${sign.toLowerCase()}`).join("");
    return `${scanDay(scanned_at)}${unlike.length ? " ✕" : ""}: ${grade}${count}${signs}`;
  }
  return "";
}

export const isCourseKnown = () => Boolean(record());

export function draftComparison() {
  const [now, [then]] = [points().find(({ id }) => id === room.reading.exam.id), earlier()];
  return now && then ? comparison(now, then) : "";
}

/** What she should know before she orders the next scan, or orders none. */
export function dueText() {
  const { discharge, next_scan_due } = record() ?? {};
  if (discharge) return "This patient is discharged. An order takes them back into care.";
  return next_scan_due ? `A scan is due on ${dayText(next_scan_due)}. It stays due if you order none.` : "";
}

/** @param {PatientRecord} record */
function standing({ patient, summary, plan, discharge, next_scan_due }) {
  /** @param {string} label @param {string} text */
  const part = (label, text) => h("span", {}, h("strong", {}, `${label} `), h("bdi", {}, text), " ");
  const link = h("a", { href: `/patients/${patient.id}/`, "data-key": "record" }, "Patient page");
  const lines = summaryLines(summary).flatMap(({ label, text }) =>
    text ? part(label, text.replace(/\s*\n\s*/g, " · ")) : [],
  );
  return [
    h("p", {}, lines.length ? lines : h("span", { class: "quiet" }, "No summary yet. "), link),
    h(
      "p",
      {},
      discharge && badge("warn", "Discharged"),
      plan?.urgent && badge("bad", "Urgent"),
      plan
        ? part(`Plan in force, ${scanDay(plan.signed_at)}, ${plan.author}`, plan.text)
        : h("span", { class: "quiet" }, "No plan has been signed yet."),
      plan?.addenda.map((text) => part("Addendum", text)),
      next_scan_due && part("Next scan", dayText(next_scan_due)),
    ),
  ];
}

function draw() {
  const known = record();
  const trouble = note(
    "warn",
    "The patient’s plan and history could not be fetched. ",
    button("Retry", load),
  );
  const waiting = h("p", { class: "quiet" }, "Fetching the patient’s plan and history…");
  redraw(byId("standing"), hasFailed && trouble, known ? standing(known) : !hasFailed && waiting);
  redraw(
    byId("trend-card"),
    known && [
      h("h2", {}, "Trend"),
      trends(points(), room.tables, known.summary, room.reading.exam.id),
      h("small", {}, "The ring is this exam, with your answers so far. The rest is signed."),
    ],
  );
}

const load = coalesced(async () => {
  const path = about();
  const record = await api("GET", path).catch(() => null);
  hasFailed = !record;
  if (record) fetched = { about: path, record };
  draw();
  update();
});

export function start() {
  onReading(() => {
    draw();
    const version = `${about()} ${room.reading.exam.revision}`;
    if (version === asked.version && Date.now() - asked.at < FRESH_MS && !hasFailed) return;
    asked = { version, at: Date.now() };
    load();
  });
}
