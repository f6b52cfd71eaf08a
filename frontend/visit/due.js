// The scans that physicians have ordered, as they stand once the outbox is empty.
import { now } from "./clock.js";
import { tables } from "./parts.js";
import { ownLists } from "./session.js";

/** Worked out here, since midnight may pass with no signal. Swedes write dates as the server does.
 * @param {number} moment */
export const dayOf = (moment) =>
  new Date(moment).toLocaleDateString("sv-SE", { timeZone: tables().time_zone });

/** Below 0 if it is yet to come. @param {DueVisit} visit */
export const daysLate = ({ order }) =>
  Math.round((Date.parse(dayOf(now())) - Date.parse(order.due_on)) / 86_400_000);

/** @param {DueVisit} visit */
export const hasCome = (visit) => daysLate(visit) >= 0;

/** But for those whose exam is on its way. @param {OutboxEntry[]} outbox */
export function dueVisits(outbox) {
  const sending = outbox.filter((entry) => entry.state === "queued" && !entry.problem);
  return ownLists().due.filter(
    ({ order }) =>
      !sending.some((entry) => entry.scanOrder === order.id && entry.patient.id === order.patient.id),
  );
}

/** @param {DueVisit} visit */
export function dueWords(visit) {
  const days = daysLate(visit);
  if (days > 0) return days === 1 ? "1 day overdue" : `${days} days overdue`;
  const day = /** @type {const} */ ({ weekday: "short", day: "numeric", month: "short", timeZone: "UTC" });
  return `Due ${["today", "tomorrow"][-days] ?? new Date(visit.order.due_on).toLocaleDateString("en-GB", day)}`;
}

/** What is the same as last time. No sign, symptom or note is, as it would pass for today's. @param {DueVisit} visit */
export function filledIn({ order, last_exam }) {
  const typed = {
    indication: last_exam ? last_exam.indication || "Follow-up scan" : "",
    position: last_exam?.position ?? "",
  };
  return { scanOrder: order.id, protocol: order.protocol, typed, prefilled: { ...typed } };
}
