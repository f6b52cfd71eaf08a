// What of an exam is still on the phone, and what she can do about it.
import { ask, h, note } from "../shared/dom.js";
import { abandon, change, draftAddress, forgetProblems, isChange, isInDoubt, takeBack } from "./outbox.js";
import { actions, cardButton } from "./parts.js";
import { sendAll } from "./sender.js";

/** @param {OutboxEntry} entry */
export function outboxCard(entry) {
  if (entry.state === "draft")
    return h(
      "a",
      { class: "button", href: draftAddress(entry), "data-key": entry.id },
      entry.edits ? "Finish your correction, which is not sent" : "Finish what you have not sent",
    );
  const again = () => change(entry.id, forgetProblems).then(sendAll);
  const edit = async () => (location.hash = await takeBack(entry.id));
  const buttons = actions(
    entry.problem && cardButton(entry.id, "Try again", again),
    !isChange(entry) && !isInDoubt(entry) && cardButton(entry.id, "Edit", edit),
    (isChange(entry) ? entry.problem : !isInDoubt(entry)) &&
      cardButton(entry.id, "Discard", () => discard(entry)),
  );
  const status = h("p", { class: "typed" }, isChange(entry) ? whatWaits(entry) : whatHasArrived(entry));
  if (entry.problem) return note("bad", h("p", {}, `Not accepted: ${entry.problem}`), status, buttons);
  if (isChange(entry)) return note("warn", status);
  const value = entry.clips.reduce((sum, clip) => sum + clip.sent, 0);
  const max = entry.clips.reduce((sum, clip) => sum + clip.size, 0);
  return note(
    "warn",
    status,
    max > 0 && h("progress", { value, max, "aria-label": "Sent so far" }),
    h("p", {}, h("small", {}, "Keep the app open. If it closes, sending goes on when you open it again.")),
    buttons,
  );
}

/** @param {OutboxEntry} entry */
function whatWaits({ message, answer, correction }) {
  if (message) return `This message is still on this phone: ${message.text}`;
  if (answer) return "The physician does not have your answer yet. Phone if it cannot wait.";
  return `A correction is still on this phone: ${correction?.reason ?? "whose exam it is"}`;
}

/** @param {OutboxEntry} entry */
function whatHasArrived(entry) {
  if (!entry.examReceived) return "Nothing has arrived yet.";
  const left = entry.clips.filter((clip) => !clip.received).map((clip) => clip.zone);
  return `The exam has arrived. Clips still on this phone: ${left.sort().join(", ") || "none"}.`;
}

/** @param {OutboxEntry} entry */
async function discard(entry) {
  const body = h("p", {}, "The physician will never see it.");
  if (!(await ask("Discard what was not sent?", body, "Discard"))) return;
  await abandon(entry);
  if (!entry.examReceived) location.replace("#/");
}
