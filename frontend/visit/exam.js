// Following a sent exam: what has arrived, what to retake, and what the physician says.
import { api, ApiError, coalesced } from "../shared/api.js";
import { ask, badge, button, fill, h, note, toast } from "../shared/dom.js";
import { identity, progress } from "../shared/format.js";
import { reportIdentifier } from "../shared/identifier.js";
import { startExam } from "./draft.js";
import { discard, save, sendAll } from "./outbox.js";
import { noticeCard, patientBar, section, tables } from "./parts.js";
import { patientSearch } from "./search.js";
import { ownOutgoing, refresh } from "./session.js";

/** @param {string} id @returns {Promise<import("./parts.js").Screen>} */
export async function examScreen(id) {
  /** @type {(ExamWithClips & {notices: Notice[], report: string | null}) | undefined} */ let known;
  /** @type {Outgoing[]} */ let entries = [];
  /** Kept, so that a redraw costs no signal. @type {Map<string, HTMLElement>} */ const posters = new Map();
  const element = h("div", { class: "stack" });

  const onServer = coalesced(async () => {
    try {
      await readOutbox();
      if (entries.every((entry) => entry.examReceived)) known = await api("GET", `exams/${id}/visit/`);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.status === 401) known = undefined;
    }
    await readOutbox();
    draw();
  });
  const readOutbox = async () => (entries = (await ownOutgoing()).filter((entry) => entry.exam === id));
  async function onOutbox() {
    const before = entries.length;
    await ((await readOutbox().then(() => entries.length < before)) ? onServer() : draw());
  }

  function draw() {
    const patient = known?.exam.patient ?? entries[0]?.patient;
    if (!patient)
      return fill(
        element,
        h("h1", {}, "Exam"),
        note("info", "This exam shows when you are connected."),
        h("a", { class: "button", href: "#/" }, "Home"),
      );
    const step = entries.length || !known ? 0 : known.exam.signed_at ? 2 : 1;
    const steps = ["On this phone", "Received", "Read"].map((text, index) =>
      h("li", { "aria-current": index === step ? "step" : undefined }, text),
    );
    const order = tables.protocols[known?.exam.protocol ?? entries[0].protocol].zones.map(
      (zone) => zone.code,
    );
    const clips = (known?.clips ?? []).filter((clip) => !clip.superseded_by);
    clips.sort((a, b) => order.indexOf(a.zone) - order.indexOf(b.zone));
    fill(
      element,
      patientBar(patient),
      h("ol", { class: "steps", "aria-label": "Where this exam is" }, steps),
      entries.map(outgoingCard),
      known?.notices.map((notice) => [
        noticeCard(notice, false),
        notice.kind === "retake" &&
          button(`Send a new ${notice.zone}`, () => startExam(patient, known?.exam, notice.zone)),
      ]),
      known?.report &&
        h("a", { class: "button", href: `/api/reports/${known.report}/pdf/` }, "Signed report (PDF)"),
      section("Clips received", clips.map(clipCard)),
      known &&
        h(
          "div",
          { class: "actions" },
          button("Add clips", () => startExam(patient, known?.exam)),
          button("Wrong patient?", () => move(id)),
        ),
    );
  }

  /** @param {Clip} clip */
  function clipCard(clip) {
    const key = clip.run ?? clip.id;
    if (!posters.has(key)) {
      const src = `/api/clips/${clip.id}/poster/?run=${clip.run}`;
      posters.set(
        key,
        clip.run
          ? h("img", { class: "thumb", alt: "", loading: "lazy", src })
          : h("span", { class: "thumb" }),
      );
    }
    const problem = clip.failure || clip.advice;
    let state = clip.run
      ? badge("ok", clip.checked ? "✓ Good" : "✓ Arrived; quality not checked")
      : badge("info", progress(clip));
    if (problem) state = badge("warn", clip.failure ? "Cannot be used" : "Retake advised");
    const retake =
      problem &&
      button(`Retake ${clip.zone}`, () => known && startExam(known.exam.patient, known.exam, clip.zone));
    const report =
      clip.run && !clip.hold && button("I can see a name", () => reportIdentifier(clip), "plain");
    const lines = [
      h("p", {}, h("strong", {}, clip.zone, " "), state),
      problem && h("p", {}, problem),
      clip.warnings.map((text) => note("bad", text)),
    ];
    return h(
      "div",
      { class: "card clip", "data-zone": clip.zone },
      posters.get(key),
      h("div", { class: "stack" }, lines, h("div", { class: "actions" }, retake, report)),
    );
  }

  await readOutbox();
  if (entries.length) (draw(), onServer());
  else await onServer();
  return { element, onServer, onOutbox };
}

/** @param {Outgoing} entry */
function outgoingCard(entry) {
  if (entry.state === "draft")
    return h(
      "a",
      { class: "button", href: `#/draft/${entry.id}` },
      "Finish the clips that you have not sent",
    );
  const left = entry.clips.filter((clip) => !clip.received);
  const [value, max] = /** @type {const} */ (["sent", "size"]).map((key) =>
    entry.clips.reduce((sum, clip) => sum + clip[key], 0),
  );
  const arrived = entry.examReceived
    ? `The vital signs have arrived. Clips still on this phone: ${left.length}.`
    : "Nothing has arrived yet.";
  if (!entry.problem) {
    const bar = h("progress", { value, max: max || 1, "aria-label": "Sent so far" });
    return note(
      "warn",
      h("p", {}, arrived),
      bar,
      h("small", {}, "Keep the app open. If it closes, sending goes on when you open it again."),
    );
  }
  const clips = entry.clips.map((clip) => ({ ...clip, problem: undefined }));
  const again = () => save({ ...entry, clips, problem: undefined }).then(sendAll);
  const edit = () =>
    save({
      ...entry,
      clips: clips.filter((clip) => !clip.received),
      problem: undefined,
      state: "draft",
    }).then(() => (location.hash = `#/draft/${entry.id}`));
  const drop = async () =>
    (await ask("Discard what was not sent?", h("p", {}, "The physician will never see it."), "Discard")) &&
    discard(entry);
  const actions = h(
    "div",
    { class: "actions" },
    button("Try again", again),
    button("Edit", edit),
    button("Discard", drop),
  );
  return note("bad", h("p", {}, `Not accepted: ${entry.problem}`), h("p", {}, arrived), actions);
}

/** @param {string} exam */
async function move(exam) {
  const target = h("div");
  const patient = h("input", { name: "patient", type: "hidden" });
  const search = patientSearch("Choose", (picked) => {
    patient.value = picked.id;
    search.element.hidden = true;
    fill(target, h("p", { class: "card" }, identity(picked)));
  });
  if (!(await ask("Whose exam is this?", [search.element, target, patient], "Move the exam"))) return;
  if (!patient.value) return toast("No patient was chosen, so nothing has moved.");
  await api("POST", `exams/${exam}/move/`, { patient: patient.value });
  await refresh();
  toast("The exam has been moved.");
}
