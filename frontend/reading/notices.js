// What has been sent to the nurse, and sending her an urgent finding ahead of the report.
import { api } from "../shared/api.js";
import { ask, badge, button, byId, field, fill, h, toast } from "../shared/dom.js";
import { onChange, room } from "./room.js";

export async function sendUrgent() {
  const { exam, escalates_by_email } = room.reading;
  const after = escalates_by_email
    ? "If she has not in 15 minutes, you, she and the admins get an email."
    : "This server sends no email, so phone her too.";
  const body = [
    field("What must be done?", h("input", { name: "text", required: true, maxLength: 1000, dir: "auto" })),
    h("p", {}, `It stays on the worklist until the nurse acknowledges it. ${after}`),
  ];
  const given = await ask("Send an urgent finding now", body, "Send");
  if (given)
    await api("POST", `exams/${exam.id}/notices/`, { kind: "urgent", text: given.get("text") }).then(() =>
      toast("Sent."),
    );
}

/** @param {Notice} notice */
function noticeLine({ kind, zone, text, acknowledged_at }) {
  const title = kind === "retake" ? `Retake ${zone}` : kind === "urgent" ? "Urgent finding" : "Plan";
  const mark = acknowledged_at
    ? badge("ok", "✓ Acknowledged")
    : badge(kind === "urgent" ? "bad" : "warn", "Not yet acknowledged");
  return h(
    "p",
    {},
    h("strong", {}, title, " "),
    mark,
    kind !== "plan" && h("small", { class: "typed" }, " ", text),
  );
}

onChange(() => {
  fill(
    byId("notices"),
    room.reading.notices.map(noticeLine),
    h("div", {}, button("Send an urgent finding now", sendUrgent, "plain")),
  );
});
