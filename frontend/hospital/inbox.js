// The nurses' inbox: a list of studies from scanners, and for each its patient and then its zones.
import { api, coalesced } from "../shared/api.js";
import { badge, byId, fill, h, note, redraw } from "../shared/dom.js";
import { identity, when } from "../shared/format.js";
import { forgetOthers } from "./inbox-draft.js";
import { scannerSays } from "./inbox-patient.js";
import { studyView } from "./inbox-study.js";

/** @typedef {Api<"WaitingStudy">} Study */

const REFRESH_MS = 5000;
const page = byId("inbox");
const trouble = h("div", { role: "alert", class: "stack" });
/** @type {Api<"Inbox"> | null} */ let inbox = null;
/** @type {{id: string, update: (study: Study) => void} | null} */ let open = null;

/** @param {Study} study */
function studyRow(study) {
  const count = study.instances.length;
  const about = h(
    "span",
    { class: "stack" },
    study.patient ? identity(study.patient) : scannerSays(study),
    h(
      "small",
      {},
      `${count} ${count === 1 ? "clip" : "clips"} from ${study.device_name}, ${when(study.scanned_at)}`,
    ),
  );
  const needs = badge("warn", study.patient ? "Needs zones" : "Needs a patient");
  return h("a", { class: "button pick", href: `#${study.id}`, "data-key": study.id }, about, needs);
}

/** @param {Api<"Inbox">} inbox */
function list({ studies, has_devices }) {
  const empty = has_devices
    ? "Nothing is waiting. Clips that a scanner sends without their patient or their zone appear here."
    : "No scanner is registered. An admin can add one, under Hospital.";
  return [
    h("h1", { tabIndex: -1, "data-key": "heading" }, "Scanner inbox"),
    studies.length > 0 && h("p", { class: "quiet" }, "No physician sees these clips until you send them on."),
    studies.length ? studies.map(studyRow) : h("p", { class: "empty" }, empty),
    h("a", { class: "button", href: "/" }, "Back to visits"),
  ];
}

function draw() {
  if (!inbox) return;
  const study = inbox.studies.find(({ id }) => `#${id}` === location.hash);
  if (study && open?.id === study.id) return open.update(study);
  const wasOpen = open;
  if (study) {
    const view = studyView(study, refresh);
    open = { id: study.id, update: view.update };
    fill(page, view.element);
  } else {
    open = null;
    redraw(page, list(inbox));
  }
  if (open || wasOpen) page.querySelector("h1")?.focus();
}

const refresh = coalesced(async () => {
  try {
    inbox = /** @type {Api<"Inbox">} */ (await api("GET", "inbox/"));
    fill(trouble);
    forgetOthers(inbox.studies.map(({ id }) => id));
  } catch (error) {
    redraw(trouble, note("warn", `${/** @type {Error} */ (error).message} This page keeps trying.`));
  }
  draw();
});

page.before(trouble);
addEventListener("hashchange", draw);
setInterval(() => document.hidden || refresh(), REFRESH_MS);
refresh();
