// What has been sent to the nurse and what became of it, and sending her more.
import { room, selectedClip } from "../reading/room.js";
import { api } from "../shared/api.js";
import { ask, badge, field, h, note, toast } from "../shared/dom.js";
import { identity, typed, when } from "../shared/format.js";

/** @type {Partial<Record<Notice["state"], Parameters<typeof badge>>>} */
const STATES = {
  superseded: ["info", "Superseded"],
  withdrawn: ["info", "Withdrawn"],
  owed: ["warn", "Still owed"],
  sent: ["ok", "✓ Sent"],
  declined: ["bad", "Cannot be done"],
};

/**
 * Ask until it is sent or given up, so that a failure loses no typing.
 * @param {string} kind @param {string} title @param {HTMLElement[]} fields @param {string} action
 */
async function compose(kind, title, fields, action) {
  const { exam } = room.reading;
  /** @type {HTMLElement | undefined} */ let failure;
  for (;;) {
    const given = await ask(title, [h("p", {}, identity(exam.patient)), fields, failure], action);
    if (!given) return;
    try {
      await api("POST", `exams/${exam.id}/notices/`, { kind, ...Object.fromEntries(given) });
      return toast("Sent.");
    } catch (error) {
      failure = h("div", { role: "alert" }, note("bad", `Not sent. ${/** @type {Error} */ (error).message}`));
    }
  }
}

/** @param {number} maxLength */
const textInput = (maxLength) =>
  h("input", { name: "text", required: true, autofocus: true, maxLength, dir: "auto" });

export function askRetake() {
  const zones = room.tables.protocols[room.reading.exam.protocol].zones.map(({ code, name }) =>
    h("option", { value: code, selected: code === selectedClip()?.zone }, `${code} ${name}`),
  );
  const fields = [
    field("Zone", h("select", { name: "zone" }, zones)),
    field("What should be different?", textInput(500)),
  ];
  return compose("retake", "Ask for a retake", fields, "Send to the nurse");
}

export function sendUrgent() {
  const after = room.reading.escalates_by_email
    ? "If she has not in 15 minutes, you, she and the admins get an email."
    : "This server sends no email, so phone her too.";
  const fields = [
    field("What must be done?", textInput(1000)),
    h("p", {}, `It stays on the worklist until the nurse acknowledges it. ${after}`),
  ];
  return compose("urgent", "Send an urgent finding now", fields, "Send");
}

/** @param {Notice} notice */
export const noticeTitle = ({ kind, zone }) =>
  kind === "retake" ? `Retake ${zone}` : kind === "urgent" ? "Urgent finding" : "Plan";

/** @param {Notice} notice */
function receipt({ kind, state, acknowledged_at, acknowledged_by, seen }) {
  if (!acknowledged_at) {
    const isAwaited = state === "in_force" || state === "owed";
    return isAwaited && badge(kind === "urgent" ? "bad" : "warn", "Not yet acknowledged");
  }
  return [
    badge("ok", `✓ Acknowledged by ${acknowledged_by}`),
    !seen && badge("warn", "Not by the exam’s own nurse"),
  ];
}

/** @param {Notice} notice */
export function noticeLine(notice) {
  const state = STATES[notice.state];
  const isVoid = notice.state === "superseded" || notice.state === "withdrawn";
  return h(
    "div",
    { class: isVoid ? "notice void" : "notice" },
    h(
      "div",
      { class: "actions" },
      h("strong", {}, noticeTitle(notice)),
      state && badge(...state),
      receipt(notice),
    ),
    typed(notice.text),
    notice.reply && [h("small", {}, "The nurse replied:"), typed(notice.reply)],
    h("small", {}, h("bdi", {}, notice.author), `, ${when(notice.created_at)}`),
  );
}
