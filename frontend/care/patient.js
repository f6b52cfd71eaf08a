// The patient page's entry module.
import { api, coalesced } from "../shared/api.js";
import { button, byId, embedded, fill, h, note, redraw } from "../shared/dom.js";
import { identity, typed, when } from "../shared/format.js";
import { calmly, listen } from "../shared/live.js";
import { guardAgainstSlips } from "../shared/slips.js";
import { pointsOf } from "./course.js";
import { cancelScan, discharge, editSummary, orderScan } from "./dialogs.js";
import { examEntry, urgentNote } from "./exam-list.js";
import { showHistory } from "./history.js";
import { dueContent, planContent, summaryContent } from "./standing.js";
import { trends } from "./trends.js";
import { zoneGrid } from "./zone-grid.js";

const CHECK_MS = 30_000;
/** With no word from the server, the plan may have changed, or a shared phone changed hands. */
const TRUSTED_MS = 5 * 60_000;
/** @type {PatientSetting} */ const setting = embedded("setting");
/** @type {Tables} */ const tables = embedded("tables");
const path = `patients/${setting.patient}/`;
let [wantedSkip, shown, fetchedAt] = [0, "", 0];

/** @param {string} exam */
const addressOf = (exam) => (setting.is_physician ? `/exams/${exam}/` : `/visit/#/exam/${exam}`);

/** @param {string} label @param {() => Promise<unknown>} act @param {string} [kind] */
const acting = (label, act, kind) => button(label, () => act().then(refresh), kind);

/** @param {PatientRecord} record */
function drawHeading(record) {
  const { patient, discharge: ended, unacknowledged } = record;
  redraw(byId("patient"), identity(patient));
  redraw(
    byId("acts"),
    setting.is_nurse &&
      h("a", { class: "button primary", href: `/visit/#/start/${patient.id}` }, "Start a visit"),
    ended
      ? acting("Undo the discharge", () => api("DELETE", `${path}discharge/`))
      : acting("Discharge", () => discharge(record)),
  );
  redraw(
    byId("alerts"),
    unacknowledged.map((finding) => urgentNote(finding, "Urgent, and not yet acknowledged")),
    ended &&
      note(
        "warn",
        h("strong", {}, `Discharged by ${ended.author}, ${when(ended.created_at)}`),
        typed(ended.reason),
      ),
  );
}

/** @param {PatientRecord} record */
function drawStanding(record) {
  const isDue = record.due.length > 0;
  redraw(byId("plan"), planContent(record));
  redraw(
    byId("due"),
    dueContent(record, tables),
    h(
      "div",
      { class: "actions" },
      setting.is_physician && [
        acting(isDue ? "Change" : "Order a scan", () => orderScan(record, tables, setting.nurses)),
        isDue && acting("No further scan", () => cancelScan(record)),
      ],
      button("Earlier orders", () => showHistory(setting.patient, "scans"), "plain"),
    ),
  );
  redraw(
    byId("summary"),
    summaryContent(record),
    h(
      "div",
      { class: "actions" },
      acting("Edit the summary", () => editSummary(record)),
      record.summary && button("History", () => showHistory(setting.patient, "summary"), "plain"),
    ),
  );
}

/** @param {PatientRecord} record */
function drawPages({ exams, exam_count, page_size, skip }) {
  // From the page in sight, so that a second tap before the answer never runs off the end.
  const turn = async (/** @type {number} */ by) => (wantedSkip = Math.max(skip + by, 0));
  redraw(
    byId("pages"),
    exam_count > exams.length && [
      skip + exams.length < exam_count && acting("← Earlier", () => turn(page_size)),
      h(
        "span",
        { role: "status" },
        `Exams ${exam_count - skip - exams.length + 1} to ${exam_count - skip} of ${exam_count}`,
      ),
      skip > 0 && acting("Later →", () => turn(-page_size)),
    ],
  );
}

/** @param {PatientRecord} record */
function drawCourse({ exams, plan }) {
  const [points, grid] = [pointsOf(exams), byId("grid")];
  byId("course").hidden = !points.length;
  const before = grid.firstChild;
  redraw(grid, zoneGrid(points, tables, addressOf));
  if (grid.firstChild !== before) grid.scrollLeft = grid.scrollWidth; // The latest is at the far end.

  const open = [...byId("exams").querySelectorAll("[open]")].map((each) => each.getAttribute("data-exam"));
  const entries = exams.map((exam) =>
    Object.assign(examEntry(exam, plan, tables, addressOf(exam.id)), { open: open.includes(exam.id) }),
  );
  redraw(byId("exams"), entries.length ? entries : h("p", { class: "empty" }, "No exam has been sent yet."));
}

/** A course that is longer than the page is fetched apart, so that the rest need not wait for it. @param {PatientRecord} record */
async function drawTrends({ exams, exam_count, summary }) {
  const element = byId("trends");
  if (!element.firstChild) fill(element, h("p", { class: "empty" }, "Fetching the trends…"));
  /** @type {TrendedExam[] | null} */
  const points =
    exam_count > exams.length ? await api("GET", `${path}course/`).catch(() => null) : pointsOf(exams);
  const trouble = note("warn", "The trends could not be fetched. ", button("Try again", refresh));
  redraw(element, points ? trends(points, tables, summary) : trouble);
}

const refresh = coalesced(async () => {
  try {
    /** @type {PatientRecord} */ const record = await api("GET", `${path}record/?skip=${wantedSkip}`);
    [shown, fetchedAt] = [record.exams.map((exam) => exam.id).join(), Date.now()];
    fill(byId("trouble"));
    byId("record").hidden = false;
    for (const draw of [drawHeading, drawStanding, drawPages, drawCourse]) draw(record);
    await drawTrends(record);
  } catch (error) {
    const { message, status } = /** @type {import("../shared/api.js").ApiError} */ (error);
    const isKept = Date.now() - fetchedAt < TRUSTED_MS && (status === 0 || status >= 429);
    if (!isKept) {
      byId("record").hidden = true;
      redraw(byId("patient"), "Patient");
      fill(byId("acts"));
    }
    const text = `${message} ${isKept ? "This page may be out of date." : "The record cannot be shown."} `;
    redraw(byId("trouble"), note("warn", text, button("Try again", refresh)));
  }
});

guardAgainstSlips();
await refresh();
const refreshCalmly = calmly(refresh, 2000);
listen("updates/", (news) => news && shown.includes(news.exam) && refreshCalmly());
setInterval(() => document.hidden || refresh(), CHECK_MS);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("online", refresh);
