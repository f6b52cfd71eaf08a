// The entry module of the Alerts page: the ways in which they come, a test, and what became of the last few.
import { api, coalesced } from "../shared/api.js";
import { badge, button, byId, h, note, redraw, reporting, toast } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { obstacle, renew, turnOff, turnOn } from "./push.js";

const LOOK_AGAIN_MS = 2000;
/** @type {boolean | undefined} */ let isOn;
let timer = 0;

/** @param {string} title @param {boolean} works @param {...import("../shared/dom.js").Child} children */
const way = (title, works, ...children) =>
  h(
    "section",
    { class: "card stack" },
    h(
      "div",
      { class: "actions spread" },
      h("h2", {}, title),
      works ? badge("ok", "✓ On") : badge("warn", "Off"),
    ),
    children,
  );

/** @param {Api<"Alerts">} alerts */
function pushCard(alerts) {
  if (obstacle(alerts)) return way("On this device", false, note("warn", obstacle(alerts)));
  const toggle = () =>
    (isOn ? turnOff : turnOn)(alerts)
      .then(() => (isOn = !isOn))
      .finally(refresh);
  return way(
    "On this device",
    Boolean(isOn),
    h(
      "p",
      {},
      "They go on if your login runs out. They stop when you sign out, or somebody else signs in here.",
    ),
    h("div", {}, isOn ? button("Turn off", toggle) : button("Turn on alerts", toggle, "primary")),
  );
}

/** @param {Api<"Alerts">} alerts */
function mailCard({ sends_mail, email }) {
  const words = !sends_mail
    ? "This server sends no mail."
    : email
      ? `They go to ${email}.`
      : "You have no mail address here. An admin can add it.";
  return way("By mail", sends_mail && Boolean(email), h("p", {}, words));
}

/** @param {Api<"AlertDelivery">} delivery */
function outcome({ state, stage, failure }) {
  if (state === "failed") return badge("bad", "Not sent");
  if (state === "done") return stage ? badge("info", "No longer needed") : badge("ok", "✓ Sent");
  return failure ? badge("warn", "Will be tried again") : badge("info", "Sending…");
}

/** @param {Api<"AlertDelivery">} delivery */
const recentRow = (delivery) =>
  h(
    "p",
    { class: "card" },
    delivery.title,
    " ",
    outcome(delivery),
    h("br"),
    h("small", {}, `${when(delivery.created_at)}, by ${delivery.by}. ${delivery.failure}`),
  );

const sendTest = () => api("POST", "alerts/test/").then(() => (toast("The test is on its way."), refresh()));

const refresh = coalesced(
  reporting(async () => {
    /** @type {Api<"Alerts">} */ const alerts = await api("GET", "alerts/");
    isOn ??= await renew(alerts);
    redraw(
      byId("ways"),
      pushCard(alerts),
      mailCard(alerts),
      (isOn || (alerts.sends_mail && alerts.email)) && button("Send me a test", sendTest),
      alerts.recent.length > 0 && [h("h2", {}, "Your last alerts"), alerts.recent.map(recentRow)],
    );
    clearTimeout(timer);
    if (alerts.recent.some(({ state }) => state === "queued" || state === "running"))
      timer = setTimeout(refresh, LOOK_AGAIN_MS);
  }),
);
refresh();
