// What the physician tells the nurse, each in its true state.
import { api, ApiError } from "../shared/api.js";
import { ask, badge, h, note, redraw } from "../shared/dom.js";
import { identity, when } from "../shared/format.js";
import { queueChange } from "./outbox.js";
import { actions, cardButton, reasonField, withPatientLink } from "./parts.js";
import { sendAll } from "./sender.js";
import { nurse, ownLists, refresh } from "./session.js";
import { allOutgoing } from "./store.js";

/** @type {Record<string, "info" | "warn" | "bad">} */
const TONES = { plan: "info", retake: "warn", urgent: "bad" };
/** @type {Record<string, ["ok" | "info" | "warn" | "bad", string]>} */
const STATES = {
  superseded: ["bad", "Replaced by a newer plan: do not follow"],
  withdrawn: ["bad", "Withdrawn: do not follow"],
  owed: ["warn", "Still owed"],
  sent: ["ok", "✓ Retake sent"],
  lapsed: ["info", "No longer needed"],
  declined: ["info", "Not done"],
};
const QUEUE_AFTER_MS = 3000; // A weak signal hangs, where none fails at once.
const DECLINE_REASONS = ["I have left the patient", "Patient declined", "Too painful", "Dressing or wound"];

const PAUSE_MS = 800;

/** @type {OutboxEntry[]} */ let outbox = [];
let pauseTimer = 0;

/** Call this before drawing a changed outbox, so that no notice asks again for an answer that waits there. */
export const readUnsentAnswers = async () => (outbox = await allOutgoing());

/** @param {Notice} notice */
const unsentAnswers = ({ id }) =>
  outbox.filter((entry) => entry.answer?.notice === id && entry.user === nurse()?.user);

/** Those that are pinned above every screen, until she herself has acknowledged them. */
export const urgentNotices = () =>
  ownLists().notices.filter(
    (notice) => notice.kind === "urgent" && notice.state === "in_force" && !unsentAnswers(notice).length,
  );

/** @param {Notice[]} notices */
export const unpinned = (notices) =>
  notices.filter(({ id }) => !urgentNotices().some((each) => each.id === id));

/** Her own list has all that she has not acknowledged, and owed retakes that she has. @param {Notice} notice */
function awaitsHer(notice) {
  if (unsentAnswers(notice).length) return false;
  const isListed = ownLists().notices.some((each) => each.id === notice.id);
  return isListed ? !(notice.state === "owed" && notice.seen) : !notice.acknowledged_at;
}

/** As notices come and go, another's button moves under her finger. A double tap must not acknowledge it unread. */
function pauseAcknowledging() {
  const apply = () => {
    for (const each of document.querySelectorAll(".acknowledge"))
      each.toggleAttribute("disabled", pauseTimer > 0);
  };
  clearTimeout(pauseTimer);
  pauseTimer = setTimeout(() => ((pauseTimer = 0), apply()), PAUSE_MS);
  apply();
}

/** @param {Notice} notice */
function acknowledgeButton(notice) {
  const element = cardButton(notice.id, "Acknowledge", () => acknowledge(notice), "primary acknowledge");
  return Object.assign(element, { disabled: pauseTimer > 0 });
}

/** @param {Notice} notice @param {string} [reply] */
async function acknowledge(notice, reply) {
  pauseAcknowledging();
  const tooSlow = new Promise((_, reject) => setTimeout(reject, QUEUE_AFTER_MS, new ApiError(0, null)));
  try {
    await Promise.race([api("POST", `notices/${notice.id}/acknowledge/`, { reply }), tooSlow]);
  } catch (error) {
    if (!(error instanceof ApiError && error.isPassing)) throw error;
    await queueChange({ id: notice.exam, patient: notice.patient }, { answer: { notice: notice.id, reply } });
    sendAll();
  }
  await refresh();
  pauseAcknowledging();
}

/** @param {Notice} notice */
async function decline(notice) {
  const form = await ask(
    `No retake of ${notice.zone}`,
    reasonField("Why not?", DECLINE_REASONS),
    "Tell the physician",
  );
  if (form) await acknowledge(notice, String(form.get("reason")));
}

/**
 * @param {Notice} notice
 * @param {import("./parts.js").Child} action what the screen offers beside it
 * @param {boolean} namesPatient
 */
export function noticeCard(notice, action, namesPatient) {
  const title = { plan: "Plan", retake: `Retake ${notice.zone}`, urgent: "Urgent finding" }[notice.kind];
  const isVoid = ["superseded", "withdrawn"].includes(notice.state);
  const state = STATES[isVoid && notice.kind === "retake" ? "lapsed" : notice.state];
  const unsent = unsentAnswers(notice);
  const mayDecline = notice.state === "owed" && !unsent.some((entry) => entry.answer?.reply);
  const card = note(
    TONES[notice.kind],
    h("p", {}, h("strong", {}, title), h("small", {}, ` ${notice.author}, ${when(notice.created_at)}`)),
    state && h("p", {}, badge(...state)),
    namesPatient && withPatientLink(identity(notice.patient), notice.patient),
    h("p", { class: "typed" }, isVoid ? h("s", {}, notice.text) : notice.text),
    notice.reply && h("p", { class: "typed" }, `Reply: ${notice.reply}`),
    notice.acknowledged_by && h("p", {}, badge("ok", `✓ Acknowledged by ${notice.acknowledged_by}`)),
    unsent.length > 0 && h("p", {}, badge("warn", "Your answer is still on this phone")),
    actions(
      awaitsHer(notice) && acknowledgeButton(notice),
      action,
      mayDecline && cardButton(notice.id, "I cannot", () => decline(notice)),
    ),
  );
  card.classList.add("notice", ...(isVoid ? ["void"] : []));
  return card;
}

/** @param {Notice} notice */
export function listedNotice(notice) {
  const properties = { class: "button", href: `#/exam/${notice.exam}`, "data-key": `${notice.id} open` };
  return noticeCard(notice, h("a", properties, "Open exam"), true);
}

/**
 * Keep `banner` in sight: on top of the page or, since a dialog covers the page, inside the dialog.
 * @param {HTMLElement} banner @returns {() => void} draws it
 */
export function urgentBanner(banner) {
  const onPage = /** @type {Element} */ (banner.previousElementSibling);
  new MutationObserver(() => {
    const dialog = document.querySelector("dialog[open]");
    if (dialog && !dialog.contains(banner)) dialog.prepend(banner);
    if (!banner.isConnected) onPage.after(banner);
  }).observe(document.body, { childList: true });
  new ResizeObserver(() => {
    document.documentElement.style.setProperty("--urgent-height", `${banner.offsetHeight}px`);
  }).observe(banner);

  let pinned = "";
  return () => {
    const notices = urgentNotices();
    const ids = String(notices.map(({ id }) => id));
    if (ids !== pinned) pauseAcknowledging();
    pinned = ids;
    redraw(banner, notices.map(listedNotice));
  };
}
