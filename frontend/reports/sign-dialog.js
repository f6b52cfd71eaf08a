// The last look before a signature: all that the report or the addendum is going to say.
import { findingsOf } from "../reading/answers.js";
import { refresh } from "../reading/fetching.js";
import { graveNews } from "../reading/news.js";
import { room } from "../reading/room.js";
import { api } from "../shared/api.js";
import { ask, button, fill, h, note } from "../shared/dom.js";
import { identity } from "../shared/format.js";
import { flagInWords, flagsOf } from "../viewer/signs.js";
import { changeList, findingsMap, limitationList, passage, totals, zoneTable } from "./findings.js";
import { draftedOrder } from "./next-scan.js";
import { hasStaleComparison } from "./phrases.js";

/** What the server needs to tell that nothing has changed behind the dialog. @param {Reading} reading */
export function whatWasSeen({ exam, answers, clips }) {
  const toRead = clips.filter((clip) => clip.to_read).map((clip) => clip.id);
  const whole = answers.filter((answer) => answer.first_frame === null && toRead.includes(answer.clip));
  return { revision: exam.revision, answers: whole.map((answer) => answer.id) };
}

/** What the model pointed to and she left open. @param {Reading} reading */
const openFlags = ({ clips, preview }) =>
  clips.flatMap((clip) => {
    const zone = clip.to_read && preview.zones.find(({ code }) => code === clip.zone);
    const open = flagsOf(clip).filter(
      ({ name }) => zone && zone[name] !== true && findingsOf(clip)[name] === null,
    );
    return open.map((flag) => `${clip.zone}, ${flagInWords(flag)}`);
  });

/** @param {Reading} reading @param {Draft} words */
function cautions(reading, words) {
  const { exam, clips, signed, preview, also_reading, has_later_plan } = reading;
  const flags = openFlags(reading);
  const coming =
    Math.max(exam.expected_clips - clips.filter((clip) => !clip.replaces).length, 0) +
    clips.filter((clip) => clip.to_read && !clip.run && !clip.failure).length;
  const texts = [
    ...clips.flatMap(({ zone, to_read, warnings }) =>
      to_read ? warnings.map((text) => `${zone}: ${text}`) : [],
    ),
    hasStaleComparison() &&
      "Your answers have changed since the comparison was drafted. Cancel, and update it.",
    flags.length > 0 && `You have not answered what the model points to: ${flags.join("; ")}.`,
    coming > 0 && `Clips still on their way: ${coming}. The report will say so.`,
    signed &&
      preview.unread.length > 0 &&
      `Still to read: ${preview.unread.join(", ")}. The exam stays on the worklist.`,
    also_reading.length > 0 && `Also reading this exam, and not yet signed: ${also_reading.join(", ")}.`,
    has_later_plan && !words.urgent && "A later scan of this patient is signed, so its plan stays in force.",
  ];
  return texts.map((text) => text && note("warn", text));
}

/** @param {Reading} reading @param {Draft} words @param {() => unknown} markRestNormal */
function summary(reading, words, markRestNormal) {
  const { exam, signed, preview } = reading;
  const corrections = exam.corrections.filter((correction) => correction.awaits_addendum);
  return [
    cautions(reading, words),
    passage(signed ? "Addendum" : "Impression", words.impression),
    passage(signed ? "New plan, in place of the one in force" : "Plan", words.plan),
    passage("Next scan", draftedOrder(reading, words)),
    passage("Comparison with the last exam", words.comparison),
    corrections.map((correction) => note("info", changeList(correction))),
    preview.unassessed > 0 &&
      note(
        "warn",
        h(
          "p",
          {},
          `Clips whose sliding, effusion or consolidation you could call normal: ${preview.unassessed}.`,
        ),
        button("The rest are normal", markRestNormal),
        h(
          "p",
          {},
          "That records sliding present, no effusion and no consolidation wherever you left them open.",
        ),
        reading.clips.some((clip) => clip.to_read && clip.facts?.still) &&
          h("p", {}, "It leaves sliding open on a still picture."),
        openFlags(reading).length > 0 &&
          h("p", {}, "It leaves to you each clip on which the model points to something."),
      ),
    findingsMap(preview.zones),
    zoneTable(preview.zones),
    totals(preview),
    limitationList(preview),
  ];
}

/** @param {Draft} words */
const withdrawal = (words) => [
  note("bad", "The report and its plan are withdrawn, the nurse is told, and the exam is to be read afresh."),
  passage("Reason", words.impression),
];

/** @param {Draft} words @returns {Promise<Reading | undefined>} the exam as the dialog showed it, if she signs */
export async function confirmSignature(words) {
  let shown = room.reading;
  const content = h("div", {
    class: "stack signing",
    tabIndex: 0,
    role: "group",
    "aria-label": "What you sign",
  });
  const isWithdrawal = shown.signed && words.entered_in_error;

  /** @param {string} [failure] */
  const draw = (failure) =>
    fill(
      content,
      graveNews(),
      words.urgent && note("bad", "Urgent: the nurse must acknowledge this at once."),
      failure && h("div", { role: "alert" }, note("bad", failure)),
      isWithdrawal ? withdrawal(words) : summary(shown, words, markRestNormal),
    );

  async function markRestNormal() {
    if (sign.disabled) return; // It is under way.
    sign.disabled = true;
    const failure = await api("POST", `exams/${shown.exam.id}/rest-normal/`, whatWasSeen(shown)).then(
      () => "",
      (error) => error.message,
    );
    await refresh();
    // A colleague's signature or a move would make this another act, which the server then refuses.
    if (
      room.reading.exam.patient.id === shown.exam.patient.id &&
      room.reading.signed?.report === shown.signed?.report
    )
      shown = room.reading;
    draw(failure);
    sign.disabled = false;
    sign.focus();
  }

  const [title, action] = isWithdrawal
    ? ["Withdraw this report?", "Withdraw the report"]
    : shown.signed
      ? ["Sign this addendum?", "Sign the addendum"]
      : ["Sign this report?", "Sign"];
  const last = h(
    "small",
    {},
    "What is signed never changes. You can add to it, or mark it as entered in error.",
  );
  draw();
  const answer = ask(title, [h("p", {}, identity(shown.exam.patient)), content, last], action);
  // Enter signs, and never says that the rest are normal.
  const sign = /** @type {HTMLButtonElement} */ (content.parentElement?.querySelector("button.primary"));
  sign.focus();
  return (await answer) ? shown : undefined;
}
