// The report form's order for the next scan, and an order in words.
import { dayText } from "../care/days.js";
import { dueText } from "../care/room.js";
import { room } from "../reading/room.js";
import { byId, field, h, redraw } from "../shared/dom.js";

export const ORDER = /** @type {const} */ ([
  "next_scan_in_days",
  "next_scan_protocol",
  "next_scan_nurse",
  "next_scan_note",
]);
/** @typedef {Pick<Draft, typeof ORDER[number]>} Order */

// In a number field, an arrow or the wheel would change the day.
const days = h("input", { name: ORDER[0], type: "text", inputMode: "numeric", autocomplete: "off" });
const protocol = h("select", { name: ORDER[1] });
const nurse = h("select", { name: ORDER[2] });
const note = h("input", { name: ORDER[3], type: "text", maxLength: 500, dir: "auto" });

function typedDays() {
  const isValid = /^\s*\d+\s*$/.test(days.value) && Number(days.value) <= room.tables.furthest_scan_days;
  return isValid ? Number(days.value) : null;
}

/** @returns {Order} */
export const orderInForm = () => ({
  next_scan_in_days: typedDays(),
  next_scan_protocol: /** @type {Order["next_scan_protocol"]} */ (protocol.value),
  next_scan_nurse: nurse.value ? Number(nurse.value) : null,
  next_scan_note: note.value,
});

export function orderFields() {
  const protocols = Object.values(room.tables.protocols).map(({ code, name }) => new Option(name, code));
  protocol.append(new Option("As this exam", ""), ...protocols);
  return h(
    "div",
    { class: "stack order" },
    field("Next scan, in days", days),
    h("small", { id: "order-status" }),
    h(
      "div",
      { id: "order-details", class: "columns pair" },
      field("Protocol", protocol),
      field("By", nurse),
      field("Note for that visit", note),
    ),
  );
}

/** Call this before a draft is put in the form. @param {Reading["nurses"]} nurses */
export function offerNurses(nurses) {
  const options = [
    new Option("Any nurse", ""),
    ...nurses.map(({ id, name }) => new Option(name, String(id))),
  ];
  if (options.length === nurse.length && options.every((option, at) => option.isEqualNode(nurse[at]))) return;
  const chosen = nurse.value;
  nurse.replaceChildren(...options);
  nurse.selectedIndex = Math.max(
    options.findIndex((option) => option.value === chosen),
    0,
  );
}

/** @param {number} count */
const inDays = (count) => ["Today", "Tomorrow"][count] ?? `In ${count} days`;

export function drawOrder() {
  const count = typedDays();
  const hasDetails = Boolean(protocol.value || nurse.value || note.value);
  const isBad = count === null && (days.value.trim() !== "" || Boolean(nurse.value || note.value.trim()));
  const problem = isBad ? `Give a whole number of days, from 0 to ${room.tables.furthest_scan_days}.` : "";
  days.setCustomValidity(problem);
  byId("order-details").hidden = count === null && !hasDetails;
  redraw(byId("order-status"), problem || dueText());
}

/** @param {string} when @param {string} code @param {string | undefined} name @param {string} text */
const inWords = (when, code, name, text) =>
  [`${when}, ${room.tables.protocols[code].name} protocol${name ? `, by ${name}` : ""}.`, text]
    .join("\n")
    .trim();

/** @param {Reading} reading @param {Order} order */
export function draftedOrder({ exam, nurses }, order) {
  if (order.next_scan_in_days === null) return "";
  const name = nurses.find(({ id }) => id === order.next_scan_nurse)?.name;
  return inWords(
    inDays(order.next_scan_in_days),
    order.next_scan_protocol || exam.protocol,
    name,
    order.next_scan_note,
  );
}

/** @param {Api<"OrderedScan"> | null | undefined} order */
export const signedOrder = (order) =>
  order ? inWords(`Due ${dayText(order.due)}`, order.protocol, order.nurse_name, order.note) : "";
