// The conversation in the reading room, with what only a physician sends: advice, a score and a marked frame.
import { announce } from "../reading/news.js";
import { onReading, room } from "../reading/room.js";
import { noticeLine } from "../reports/notices.js";
import { ask, button, choices, embedded, field, fill, h, note, toast } from "../shared/dom.js";
import { identity } from "../shared/format.js";
import { MOST_LETTERS, newId } from "./composer.js";
import { conversation } from "./conversation.js";
import { excerpt } from "./excerpts.js";
import { SCORES } from "./message.js";

/** Of the exam that is open. @type {{exam: string, talk: ReturnType<typeof conversation>} | undefined} */
let open;

/** @param {HTMLElement} element */
export function start(element) {
  onReading(async () => {
    const exam = room.reading.exam.id;
    const isAnother = open?.exam !== exam;
    if (!open || isAnother) {
      /** The conversation may be out of sight as she signs. @param {Api<"Message">} message */
      const onUnread = (message) =>
        open?.exam === exam &&
        announce({ tone: "warn", text: `${message.author} wrote: ${excerpt(message)}` });
      open = { exam, talk: conversation({ exam, others: "nurses", user: embedded("signed-in"), onUnread }) };
      const advice = button("Advice and quality score", () => advise());
      fill(element, h("h2", {}, "Conversation with the nurse"), open.talk.element, h("div", {}, advice));
    }
    const { talk } = open;
    talk.interleave(() =>
      room.reading.notices.map((notice) => ({ created_at: notice.created_at, element: noticeLine(notice) })),
    );
    await talk.refresh();
    if (isAnother && location.hash === "#conversation") element.scrollIntoView({ block: "end" });
  });
}

/**
 * Ask until it is sent or given up, so that a failure loses no typing.
 * @param {string} title @param {HTMLElement[]} fields @param {object} fixed
 */
async function compose(title, fields, fixed) {
  const [talk, patient, id] = [open?.talk, room.reading.exam.patient, newId()];
  /** @type {HTMLElement | undefined} */ let failure;
  while (talk) {
    const given = await ask(title, [h("p", {}, identity(patient)), fields, failure], "Send to the nurse");
    if (!given) return;
    try {
      await talk.post({ id, ...fixed, ...Object.fromEntries(given) });
      return toast("Sent.");
    } catch (error) {
      failure = h("div", { role: "alert" }, note("bad", `Not sent. ${/** @type {Error} */ (error).message}`));
    }
  }
}

/** @param {string} label */
const textField = (label) =>
  field(
    label,
    h("textarea", { name: "text", rows: 3, maxLength: MOST_LETTERS, dir: "auto", autofocus: true }),
  );

/** @param {Pick<Clip, "id" | "zone">} [clip] if it is about one */
export const advise = (clip) =>
  compose(
    clip ? `Advice on technique, ${clip.zone}` : "Advice on technique",
    [
      textField("What would make the pictures better?"),
      choices(
        "Picture quality of the whole exam",
        "score",
        SCORES.map((words, index) => [String(index + 1), `${index + 1} ${words}`]),
      ),
      h("small", {}, "This goes to the nurse and her log, and never into the patient’s report."),
    ],
    { is_advice: true, clip: clip?.id },
  );

/** @param {{clip: Clip, frame: number, marks: {frame: number}[]}} shown */
export function sendFrame({ clip, frame, marks }) {
  if (clip.hold) return toast("This clip is held, as it may show a name. No frame of it can be sent.");
  const onIt = marks.filter((mark) => mark.frame === frame);
  const what = `She gets this frame with ${onIt.length ? "your marks on it" : "no marks"}, and nothing of the model’s.`;
  return compose(
    `Send ${clip.zone}, frame ${frame + 1}`,
    [textField("What should she see in it?"), h("small", {}, what)],
    {
      clip: clip.id,
      frame,
      marks: onIt,
    },
  );
}
