// A clip that has arrived. It is judged only as a picture: a nurse is never told that a lung looks well.
import { badge, button, h, note } from "../shared/dom.js";
import { progress } from "../shared/format.js";
import { reportIdentifier } from "../shared/identifier.js";
import { sheet } from "../shared/sheet.js";
import { moveOrWithdrawClip } from "./correct.js";
import { clipName } from "./exam-state.js";
import { startMoreClips } from "./outbox.js";
import { actions, cardButton, tables } from "./parts.js";
import { probePlace } from "./probe-guide.js";
import { replay } from "./replay.js";

/** @param {SentExam} exam @param {string} zone @param {string} [replaces] the clip that she retakes */
export async function scanAgain(exam, zone, replaces) {
  location.hash = [await startMoreClips(exam), zone, replaces].filter(Boolean).join("/");
}

/** An unexpected view may show disease, so the app never offers to replace it. @param {Api<"Clip">} [status] */
export const isWorthKeeping = (status) => status?.advice_kind === "one_more";

/** A later reading that fails is no fault of her clip. @param {Api<"Clip">} [status] */
const failureOf = (status) => (status?.run ? "" : status?.failure);

/** @param {Api<"Clip">} [status] */
function verdict(status) {
  if (!status) return badge("info", "Arrived");
  if (failureOf(status)) return badge("warn", "Cannot be used");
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

/** @param {string} name @param {Api<"Clip">} status @param {HTMLElement} picture */
function playButton(name, status, picture) {
  const play = cardButton(status.id, `Play ${name}`, () => replay(name, status), "play");
  play.setAttribute("aria-label", `Play ${name}`);
  play.replaceChildren(picture);
  return play;
}

/** What she seldom needs. @param {SentExam} exam @param {PlacedClip} clip @param {Api<"Clip">} [status] */
function openMenu(exam, clip, status) {
  const zone = tables().protocols[exam.protocol].zones.find(({ code }) => code === clip.zone);
  /** @param {string} label @param {() => unknown} act */
  const item = (label, act) => button(label, () => (menu.close(), act()), "row");
  const menu = sheet(clipName(clip, exam.clips), [
    zone && item("Where the probe goes", async () => sheet("Where the probe goes", await probePlace(zone))),
    status?.run &&
      (status.hold
        ? note("info", "This picture is being checked for a name or number. You need do nothing.")
        : item("The picture shows a patient’s name or number", () => reportIdentifier(status))),
  ]);
}

/**
 * @param {SentExam} exam @param {PlacedClip} clip
 * @param {Api<"Clip"> | undefined} status not known with no signal @param {HTMLElement} picture
 */
export function clipCard(exam, clip, status, picture) {
  const name = clipName(clip, exam.clips);
  const problem = failureOf(status) || status?.advice;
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
    cardButton(clip.id, "More…", () => openMenu(exam, clip, status), "plain"),
  );
  const lines = [
    h("p", {}, h("strong", {}, name, " "), verdict(status)),
    problem && h("p", {}, problem),
    status?.warnings.map((text) => note("bad", text)),
  ];
  return h(
    "div",
    { class: "card clip", "data-zone": clip.zone },
    status?.run ? playButton(name, status, picture) : picture,
    h("div", { class: "stack" }, lines),
    buttons,
  );
}
