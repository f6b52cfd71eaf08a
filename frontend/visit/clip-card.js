// A clip that has arrived. It is judged only as a picture: a nurse is never told that a lung looks well.
import { badge, h, note } from "../shared/dom.js";
import { progress } from "../shared/format.js";
import { reportIdentifier } from "../shared/identifier.js";
import { moveOrWithdrawClip } from "./correct.js";
import { clipName } from "./exam-state.js";
import { startMoreClips } from "./outbox.js";
import { actions, cardButton } from "./parts.js";

/** @param {SentExam} exam @param {string} zone @param {string} [replaces] the clip that she retakes */
export async function scanAgain(exam, zone, replaces) {
  location.hash = [await startMoreClips(exam), zone, replaces].filter(Boolean).join("/");
}

/** An unexpected view may show disease, so the app never offers to replace it. @param {Api<"Clip">} [status] */
export const isWorthKeeping = (status) => status?.advice_kind === "one_more";

/** @param {Api<"Clip">} [status] */
function verdict(status) {
  if (!status) return badge("info", "Arrived");
  if (status.failure) return badge("warn", "Cannot be used");
  if (status.advice) return badge("warn", isWorthKeeping(status) ? "Kept: add one more" : "Retake advised");
  if (!status.run) return badge("info", progress(status));
  return badge("ok", status.checked ? "✓ Picture is clear" : "✓ Arrived; quality not checked");
}

/** @param {Api<"Clip">} [status] */
export const poster = (status) =>
  status?.run
    ? h("img", {
        class: "thumb",
        alt: "",
        loading: "lazy",
        src: `/api/clips/${status.id}/poster/?run=${status.run}`,
      })
    : h("span", { class: "thumb" });

/**
 * @param {SentExam} exam @param {PlacedClip} clip
 * @param {Api<"Clip"> | undefined} status not known with no signal @param {HTMLElement} picture
 */
export function clipCard(exam, clip, status, picture) {
  const problem = status?.failure || status?.advice;
  const scan = isWorthKeeping(status)
    ? cardButton(clip.id, `Add another ${clip.zone}`, () => scanAgain(exam, clip.zone))
    : cardButton(
        clip.id,
        `Retake ${clip.zone}`,
        () => scanAgain(exam, clip.zone, clip.id),
        problem ? "" : "plain",
      );
  const buttons = actions(
    !exam.withdrawn_at && [
      scan,
      cardButton(clip.id, "Move or withdraw", () => moveOrWithdrawClip(exam, clip), "plain"),
    ],
    status?.run &&
      !status.hold &&
      cardButton(clip.id, "I can see a name", () => reportIdentifier(status), "plain"),
  );
  const lines = [
    h("p", {}, h("strong", {}, clipName(clip, exam.clips), " "), verdict(status)),
    problem && h("p", {}, problem),
    status?.warnings.map((text) => note("bad", text)),
  ];
  return h(
    "div",
    { class: "card clip", "data-zone": clip.zone },
    picture,
    h("div", { class: "stack" }, lines),
    buttons,
  );
}
