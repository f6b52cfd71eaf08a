// The scans whose day has passed, for a page that the whole team keeps open.
import { api } from "../shared/api.js";
import { h, note, redraw } from "../shared/dom.js";
import { dayText } from "./days.js";
import { patientLink } from "./link.js";

const CHECK_MS = 60_000;

/** @param {ScanOrder} order */
const row = ({ patient, due_on, nurse, author }) =>
  h(
    "li",
    { class: "actions spread" },
    patientLink(patient),
    h("small", {}, `Due ${dayText(due_on)} · ${nurse ?? "any nurse"} · ordered by ${author}`),
  );

/** @param {HTMLElement} element */
export function startMissed(element) {
  const [heading, list] = [h("summary"), h("ul", { class: "stack", style: "padding: 0.5rem 0 0" })];
  const whole = note("warn", h("details", {}, heading, list));
  async function check() {
    // The page that holds this says so when the server cannot be reached.
    /** @type {ScanOrder[] | null} */ const missed = await api("GET", "missed-scans/").catch(() => null);
    if (!missed) return;
    if (!missed.length) return whole.remove();
    redraw(heading, h("strong", {}, missed.length > 1 ? `${missed.length} missed scans` : "1 missed scan"));
    redraw(list, missed.map(row));
    if (!whole.isConnected) element.append(whole);
  }
  setInterval(() => document.hidden || check(), CHECK_MS);
  addEventListener("focus", check);
  return check();
}
