// Following a sent exam: what has arrived, what to retake, and what the physician says.
import { conversation } from "../conversation/conversation.js";
import { api, ApiError, coalesced } from "../shared/api.js";
import { badge, button, fill, h, note } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { clipCard, isWorthKeeping, poster, scanAgain } from "./clip-card.js";
import { fileUnder, moveExam, swapSentSides, withdrawExam } from "./correct.js";
import { examState } from "./exam-state.js";
import { noticeCard, unpinned } from "./notices.js";
import { outboxCard } from "./outbox-card.js";
import { isInDoubt, queueChange, startMoreClips, takeBack } from "./outbox.js";
import { actions, cardButton, homeLink, page, patientBar, section, tables } from "./parts.js";
import { patientRow } from "./search.js";
import { sendAll } from "./sender.js";
import { nurse, ownLists, ownOutgoing } from "./session.js";
import { callButtons, scoreNote, symptomLines, vitalLines } from "./vitals.js";

/** @param {string} id @returns {Promise<import("./parts.js").Screen>} */
export async function examScreen(id) {
  /** @type {FollowedExam | undefined} */ let followed;
  /** @type {OutboxEntry[]} */ let entries = [];
  /** Kept, so that a redraw costs no signal. @type {Map<string, HTMLElement>} */ const posters = new Map();
  /** @type {OutboxEntry[]} */ let unsentMessages = [];
  const talk = conversation({
    exam: id,
    others: "physicians",
    user: nurse()?.user ?? 0,
    send: queueMessage,
    storage: localStorage,
  });
  // The conversation is never drawn afresh with the rest, or her keyboard would close as she types.
  const [above, below] = [0, 1].map(() => h("div", { class: "contents" }));
  const middle = h("section", { class: "stack" }, h("h2", {}, "With the physician"), talk.element);
  const element = h("div", { class: "stack" }, above, middle, below);

  async function readOutbox() {
    const own = (await ownOutgoing()).filter((entry) => entry.exam === id);
    unsentMessages = own.filter((entry) => entry.message || entry.answer);
    return (entries = own.filter((entry) => !unsentMessages.includes(entry)));
  }

  /** @param {{id: string, text: string}} message */
  async function queueMessage(message) {
    await queueChange(/** @type {SentExam} */ (examState(id, entries, followed)), { message });
    sendAll();
  }

  /** @param {PlacedClip} clip */
  const statusOf = (clip) => followed?.clips.find((each) => each.id === clip.id);

  const onServer = coalesced(async () => {
    try {
      if ((await readOutbox()).every((entry) => entry.examReceived))
        [followed] = await Promise.all([api("GET", `exams/${id}/visit/`), talk.refresh()]);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (!error.isPassing) followed = undefined;
    }
    await onOutbox();
  });
  const onOutbox = () => readOutbox().then(draw);

  function draw() {
    const exam = examState(id, entries, followed);
    middle.hidden = below.hidden = !exam;
    if (!exam) {
      const absent = note("info", "This exam shows when you are connected and signed in.");
      return fill(above, page("Exam", absent, entries.map(outboxCard), homeLink()));
    }
    const notices = followed?.notices ?? ownLists().notices.filter((notice) => notice.exam === id);
    const order = tables().protocols[exam.protocol].zones.map((zone) => zone.code);
    const clips = exam.clips.toSorted((a, b) => order.indexOf(a.zone) - order.indexOf(b.zone));
    const onlyHere = entries.find((entry) => !entry.examReceived && !isInDoubt(entry));
    const canMove = !exam.withdrawn_at && !exam.signed_at;
    const score = exam.withdrawn_at ? undefined : scoreNote(exam, exam.spo2_scale_2);
    talk.interleave(() => [
      ...unpinned(notices).map((notice) => ({
        created_at: notice.created_at,
        element: noticeCard(notice, retakeButton(exam, notice), false),
      })),
      ...unsentMessages
        .filter(({ message }) => !talk.has(message?.id))
        .map((entry) => ({ element: outboxCard(entry) })),
    ]);
    fill(
      above,
      patientBar(
        exam.patient,
        entries.some((entry) => entry.newPatient && !entry.examReceived),
      ),
      exam.withdrawn_at ? note("info", "This exam is withdrawn.") : steps(exam, entries),
      score,
      entries.map(outboxCard),
      canMove &&
        !entries.some((entry) => entry.moveTo) &&
        likelyPatients(exam, followed?.likely_patients ?? []),
    );
    fill(
      below,
      !score?.querySelector("a") && actions(callButtons()), // When it is raised, the score has them.
      followed?.report &&
        h("a", { class: "button", href: `/api/reports/${followed.report}/pdf/` }, "Signed report (PDF)"),
      section(
        "Clips received",
        clips.map((clip) => clipCard(exam, clip, statusOf(clip), posterOf(clip))),
      ),
      clips.length > 0 &&
        h("small", {}, "A clear picture says nothing about the lung. The physician reads every clip."),
      section("What you recorded", [
        recordCard(exam, !onlyHere),
        followed?.exam.corrections.map(correctionCard),
      ]),
      !exam.withdrawn_at &&
        h(
          "div",
          { class: "columns acts" },
          onlyHere ? queuedActions(exam, onlyHere) : sentActions(exam, entries),
        ),
    );
  }

  /** @param {PlacedClip} clip */
  function posterOf(clip) {
    const key = statusOf(clip)?.run ?? clip.id;
    const picture = posters.get(key) ?? poster(statusOf(clip));
    posters.set(key, picture);
    return picture;
  }

  /** The physician names a zone. Where it has several clips, the nurse chooses. @param {SentExam} exam @param {Notice} notice */
  function retakeButton(exam, notice) {
    if (notice.state !== "owed") return undefined;
    if (
      entries.some(
        (entry) => entry.state === "queued" && entry.clips.some((clip) => clip.zone === notice.zone),
      )
    )
      return badge("info", "The new clip is on this phone");
    const [only, ...more] = exam.clips.filter((clip) => clip.zone === notice.zone);
    const replaces = only && !more.length && !isWorthKeeping(statusOf(only)) ? only.id : undefined;
    return cardButton(notice.id, `Send a new ${notice.zone}`, () => scanAgain(exam, notice.zone, replaces));
  }

  await onOutbox();
  const fetching = onServer();
  if (!examState(id, entries)) await fetching;
  return { element, onServer, onOutbox };
}

/** @param {SentExam} exam @param {OutboxEntry[]} entries */
function steps(exam, entries) {
  const isSending = entries.some((entry) => entry.state === "queued" || !entry.examReceived);
  const step = isSending ? 0 : exam.signed_at && !exam.is_waiting ? 2 : 1;
  const items = ["On this phone", "Received", "Read"].map((text, index) =>
    h("li", { "aria-current": index === step ? "step" : undefined }, text),
  );
  return h("ol", { class: "steps", "aria-label": "Where this exam is" }, items);
}

/** @param {SentExam} exam @param {Patient[]} patients */
const likelyPatients = (exam, patients) =>
  patients.length > 0 &&
  note(
    "warn",
    h("p", {}, "This patient was added as new, but may be here already."),
    patients.map((each) => patientRow(each, "Same person", () => moveExam(exam, each))),
    button("This is someone else", () => fileUnder(exam, exam.patient)),
  );

/** @param {SentExam} exam @param {boolean} mayHaveArrived */
function recordCard(exam, mayHaveArrived) {
  const skipped = Object.entries(exam.not_scanned).map(([zone, why]) => `Could not scan ${zone}: ${why}`);
  const lines = [exam.indication, exam.history, tables().positions[exam.position], ...skipped].filter(
    Boolean,
  );
  const correct = h(
    "a",
    { class: "button", href: `#/correct/${exam.id}`, "data-key": "correct" },
    "Correct vitals, time or notes",
  );
  return h(
    "div",
    { class: "card stack record" },
    h("p", {}, `Scanned ${when(exam.scanned_at)}`),
    h(
      "ul",
      { class: "signs" },
      [...vitalLines(exam.vitals), ...symptomLines(exam.symptoms)].map((line) => h("li", {}, line)),
    ),
    lines.map((line) => h("p", { class: "typed" }, line)),
    mayHaveArrived && !exam.withdrawn_at && correct,
  );
}

/** @param {Correction} correction */
const correctionCard = ({ author, created_at, reason, changes, awaits_addendum }) =>
  note(
    "info",
    h("p", {}, h("strong", {}, "Corrected"), h("small", {}, ` ${author}, ${when(created_at)}`)),
    changes.map((change) => h("p", { class: "typed" }, `${change.label}: ${change.old} → ${change.new}`)),
    h("p", { class: "typed quiet" }, reason),
    awaits_addendum && h("p", {}, badge("warn", "Waiting for the physician’s addendum")),
  );

/** @param {SentExam} exam @param {OutboxEntry} entry */
const queuedActions = (exam, entry) => [
  button("Add clips", async () => (location.hash = await takeBack(entry.id))),
  button("Wrong patient?", () => moveExam(exam)),
];

/** @param {SentExam} exam @param {OutboxEntry[]} entries */
function sentActions(exam, entries) {
  const hasAllClips = exam.clips.length > 0 && !entries.some((entry) => entry.clips.length);
  return [
    button("Add clips", async () => (location.hash = await startMoreClips(exam))),
    hasAllClips && button("Swap left and right", () => swapSentSides(exam)),
    !exam.signed_at && button("Wrong patient?", () => moveExam(exam)),
    button("Withdraw the exam", () => withdrawExam(exam)),
  ];
}
