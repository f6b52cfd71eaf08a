// Pieces that several of the nurse's screens show.
import { api } from "../shared/api.js";
import { badge, button, embedded, h, note } from "../shared/dom.js";
import { identity, when } from "../shared/format.js";
import { refresh } from "./session.js";

/** @type {Tables} */ export const tables = embedded("tables");

/** @typedef {{element: HTMLElement, onServer?: () => unknown, onOutbox?: () => unknown}} Screen */

/** The two identifiers, pinned to the top. @param {Identity} patient */
export const patientBar = (patient) =>
  h(
    "div",
    { class: "patient-bar" },
    h("a", { class: "button", href: "#/" }, "Home"),
    h("h1", { tabIndex: -1 }, identity(patient)),
  );

/** @param {string} title @param {import("../shared/dom.js").Child[]} rows */
export const section = (title, rows) =>
  rows.length > 0 && h("section", { class: "stack" }, h("h2", {}, title), rows);

/** @param {Outgoing} entry */
export function outgoingBadge(entry) {
  if (entry.problem) return badge("bad", "On this phone: not accepted");
  if (entry.state === "draft") return badge("warn", "On this phone: not sent");
  const left = entry.clips.filter((clip) => !clip.received).length;
  return badge("warn", entry.examReceived ? `On this phone: ${left} to send` : "On this phone");
}

/** @param {Notice} notice @param {boolean} atHome */
export function noticeCard(notice, atHome) {
  const titles = { plan: "Plan", retake: `Retake ${notice.zone}`, urgent: "Urgent finding" };
  const tones = /** @type {const} */ ({ plan: "info", retake: "warn", urgent: "bad" });
  const kind = /** @type {keyof typeof titles} */ (notice.kind);
  const acknowledge = async () => {
    await api("POST", `notices/${notice.id}/acknowledge/`);
    await refresh();
  };
  return note(
    tones[kind],
    h(
      "p",
      {},
      h("strong", {}, titles[kind]),
      h("small", {}, ` ${notice.author}, ${when(notice.created_at)}`),
    ),
    atHome && h("p", {}, identity(notice.patient)),
    h("p", { class: "typed" }, notice.text),
    h(
      "div",
      { class: "actions" },
      notice.acknowledged_at ? badge("ok", "✓ Acknowledged") : button("Acknowledge", acknowledge, "primary"),
      atHome && h("a", { class: "button", href: `#/exam/${notice.exam}` }, "Open exam"),
    ),
  );
}
