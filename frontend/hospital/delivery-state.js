// Beside a signed report: its DICOM study, and whether it has reached the hospital's systems.
import { api } from "../shared/api.js";
import { badge, button, h, note, redraw, toast } from "../shared/dom.js";
import { when } from "../shared/format.js";

/** @typedef {Api<"Deliveries">} Standing */

const TICK_MS = 2000;
const TICKS_WHEN_SETTLED = 5; // An addendum sets a delivery going again.
/** @type {Record<string, ["ok" | "warn" | "bad" | "info", string, string]>} */
const STATES = {
  not_sent: ["info", "Not sent", "Send"],
  waiting: ["warn", "Waiting", "Try now"],
  delivered: ["ok", "Delivered", "Send again"],
  failed: ["bad", "Failed", "Try again"],
};

/** @param {Standing["deliveries"][number]} delivery @param {() => unknown} send */
function row({ name, state, reason, delivered_at, can_send }, send) {
  const [tone, word, action] = STATES[state];
  const again = button(action, send, "plain");
  Object.assign(again, { ariaLabel: `${action}: ${name}` }).dataset.key = name;
  return h(
    "div",
    { class: "actions" },
    badge(tone, `${name}: ${word}`),
    state === "delivered" && delivered_at && h("small", {}, when(delivered_at)),
    reason && h("small", {}, reason, state === "waiting" && " It is tried again by itself."),
    can_send && (state !== "waiting" || reason) && again,
  );
}

/** @param {Standing["withheld"][number]} clip */
const whyWithheld = ({ zone, is_held }) =>
  is_held
    ? `A clip of ${zone} is left out of the DICOM study until its hold is lifted.`
    : `A clip of ${zone} is left out of the DICOM study, since its file names another patient.`;

/** @param {string[]} zones */
const whatIsStranded = (zones) =>
  `The PACS already has the clips of ${zones.join(", ")}. If they are another patient’s, or show a name, ask its admin to remove them.`;

/**
 * It fills itself, and keeps up to date while it is in view.
 * @param {string} reportId @param {string} [earlier] what to call a report that another has replaced
 */
export function deliveryState(reportId, earlier) {
  const element = h("div", { class: "stack", "aria-live": "polite" });
  const path = `reports/${reportId}/deliveries/`;
  const onclick = () => toast("The download starts once the study has been made.");
  const link = { class: "button", href: `/api/reports/${reportId}/dicom/`, download: "", onclick };
  let ticksLeft = 0;

  /** @param {Standing} standing */
  function show({ deliveries, withheld, stranded }) {
    ticksLeft = deliveries.some(({ state }) => state === "waiting") ? 0 : TICKS_WHEN_SETTLED;
    redraw(
      element,
      earlier ? deliveries.length > 0 && h("h3", {}, earlier) : h("div", {}, h("a", link, "DICOM study")),
      deliveries.map((each) => row(each, () => api("POST", path, { kind: each.kind }).then(show))),
      withheld.map((clip) => note("warn", whyWithheld(clip))),
      stranded.length > 0 && note("warn", whatIsStranded(stranded)),
    );
  }

  async function tick() {
    if (!element.isConnected) return;
    // A failure is mended by the next look, and the page itself says when the connection is lost.
    if (!document.hidden && ticksLeft-- <= 0) await api("GET", path).then(show, () => {});
    setTimeout(tick, TICK_MS);
  }

  api("GET", path).then(show, () => {});
  setTimeout(tick, TICK_MS);
  return element;
}
