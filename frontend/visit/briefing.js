// What she should know at the door: the order, the plan in force, the summary and the last visit's signs.
import { api } from "../shared/api.js";
import { checkbox, fill, h, note } from "../shared/dom.js";
import { typed, when } from "../shared/format.js";
import { withPhoneLinks } from "../shared/phones.js";
import { dayOf, dueVisits, dueWords, hasCome } from "./due.js";
import { tables } from "./parts.js";
import { ownLists, ownOutgoing } from "./session.js";
import { vitalLines } from "./vitals.js";

/** @param {string} label @param {import("../shared/dom.js").Child} value */
const line = (label, value) => value && h("p", { class: "typed" }, h("strong", {}, `${label}: `), value);

/** @param {Briefing} briefing */
function cards({ plan, summary, last_exam }) {
  const { diagnosis, medication, allergies, dry_weight_kg, phone } = summary ?? {};
  return [
    plan &&
      note(
        plan.urgent ? "bad" : "info",
        h(
          "p",
          {},
          h("strong", {}, "Plan in force"),
          h("small", {}, ` ${plan.author}, ${when(plan.signed_at)}`),
        ),
        typed(plan.text || plan.impression),
        plan.addenda.map((text) => line("Added", text)),
      ),
    (summary || last_exam) &&
      h(
        "details",
        { class: "card record" },
        h(
          "summary",
          {},
          "Summary and last visit",
          allergies && h("span", { class: "allergies typed" }, `Allergies: ${allergies}`),
        ),
        line("Diagnosis", diagnosis),
        line("Medication", medication),
        line("Dry weight", dry_weight_kg && `${dry_weight_kg} kg`),
        line("Phone", phone && withPhoneLinks(phone)),
        last_exam && [
          line(when(last_exam.scanned_at), vitalLines(last_exam.vitals).join(" · ") || "no signs taken"),
          line("Notes then", last_exam.history),
        ],
      ),
  ];
}

/** A visit before its day leaves the scan due, unless she says that this is it.
 * @param {DueVisit} visit @param {OutboxEntry} entry @param {() => unknown} onChange */
function orderCard(visit, entry, onChange) {
  const { id, note: text, author, protocol } = visit.order;
  /** @param {{target: HTMLInputElement}} event */
  const onchange = ({ target }) => ((entry.scanOrder = target.checked ? id : undefined), onChange());
  if (hasCome(visit)) entry.scanOrder = id;
  return h(
    "div",
    { class: "card stack record" },
    h(
      "p",
      {},
      h("strong", {}, dueWords(visit)),
      h("small", {}, ` ${tables().protocols[protocol].name}, ordered by ${author}`),
    ),
    text && typed(text),
    !hasCome(visit) &&
      checkbox("This visit is that scan, done early", { checked: entry.scanOrder === id, onchange }),
  );
}

/** A draft left overnight, or a visit typed in later, is not taken for today's scan unless she says so.
 * @param {OutboxEntry} entry @param {string} scannedAt */
export function askIfEarly(entry, scannedAt) {
  const visit = ownLists().due.find(({ order }) => order.id === entry.scanOrder);
  if (!visit || !hasCome(visit) || dayOf(Date.parse(scannedAt)) >= visit.order.due_on) return undefined;
  return note(
    "warn",
    h(
      "p",
      {},
      "This visit was before the day of the scan that is due. That scan stays due, unless you tick this.",
    ),
    checkbox("This visit is that scan, done early", { name: "is_that_scan" }),
  );
}

/** At once from her lists, and then from the server if it answers. @param {OutboxEntry} entry @param {() => unknown} onChange */
export async function briefing(entry, onChange) {
  const isHers = (/** @type {DueVisit} */ { order }) => order.patient.id === entry.patient.id;
  const [kept, due] = [ownLists().due.find(isHers), dueVisits(await ownOutgoing()).find(isHers)];
  const known = h("div", { class: "stack" }, kept && cards(kept));
  /** Nothing moves under her finger unless there is news. @param {Briefing} fresh */
  const show = (fresh) =>
    h("div", {}, cards(fresh)).textContent === known.textContent || fill(known, cards(fresh));
  api("GET", `patients/${entry.patient.id}/briefing/`).then(show, () =>
    known.append(
      h("small", {}, kept ? "This is as the phone last heard it." : "Any plan shows when you have a signal."),
    ),
  );
  return h("div", { class: "contents" }, due && orderCard(due, entry, onChange), known);
}
