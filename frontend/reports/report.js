// Writing and signing. One form holds the report and, once that is signed, an addendum.
import { forgetUnsaved, isUnread } from "../reading/answers.js";
import { refresh } from "../reading/fetching.js";
import { clipsInOrder, room, update } from "../reading/room.js";
import { flush } from "../reading/saving.js";
import { api } from "../shared/api.js";
import {
  ask,
  button,
  byId,
  checkbox,
  field,
  fill,
  h,
  note,
  redraw,
  reporting,
  toast,
} from "../shared/dom.js";
import {
  clashes,
  control,
  discardDraft,
  draft,
  hasText,
  inForm,
  isUnsaved,
  saveAsAddendum,
  saveDraft,
  saveSoon,
  settleRival,
  TEXTS,
} from "./draft.js";
import { passage } from "./findings.js";
import { drawOrder, orderFields } from "./next-scan.js";
import { choosePhrase, drawDraftedComparison, startPhrases } from "./phrases.js";
import { confirmSignature, whatWasSeen } from "./sign-dialog.js";

const REPORT = { impression: "Impression", plan: "Plan", comparison: "Comparison with the last exam" };
const ADDENDUM = { ...REPORT, impression: "Addendum", plan: "New plan, if it changes" };
let [refusal, refusedExam, isBusy] = ["", "", false];

const reportForm = () => byId("report", HTMLFormElement);

function leaveForm() {
  const focused = reportForm().querySelector(":focus");
  if (focused instanceof HTMLElement) focused.blur();
}

const labels = () => (room.reading.signed ? ADDENDUM : REPORT);

export async function beginAddendum() {
  await saveAsAddendum();
  await flush();
}

export async function focusReport() {
  if (room.reading.signed && !room.amending) await beginAddendum();
  if (!reportForm().checkVisibility()) update({ large: false }); // On a phone, the clip has the screen.
  control("impression").focus();
}

export const showPhrases = () => reportForm().hidden || choosePhrase(labels());

async function abandonAddendum() {
  const body = h(
    "p",
    {},
    "Your text and your changes to signed answers are deleted. The signed report stays.",
  );
  if (!(await ask("Discard this addendum?", body, "Discard it"))) return;
  await flush();
  await discardDraft();
  forgetUnsaved();
  leaveForm();
  await refresh();
}

/** Signing by key may start anywhere on the page. @param {string} why */
function refuse(why) {
  [refusal, refusedExam] = [why, draft.exam];
  drawReportForm();
  if (why) byId("report-notes").scrollIntoView({ block: "nearest" });
}

/** @param {Reading} shown @param {Draft} words */
function send(shown, { impression, entered_in_error, is_addendum, drafted_comparison, ...words }) {
  const given = { ...words, ...whatWasSeen(shown) };
  return shown.signed
    ? api("POST", `reports/${shown.signed.report}/addenda/`, { ...given, text: impression, entered_in_error })
    : api("POST", `exams/${shown.exam.id}/sign/`, { ...given, impression });
}

async function confirmAndSend() {
  const wasSigned = Boolean(room.reading.signed);
  await (wasSigned ? beginAddendum() : Promise.all([saveDraft(), flush()]));
  if (!(await refresh())) throw new Error("The exam could not be fetched, so nothing was signed.");
  await saveDraft(); // The fetch may have brought another device's text.
  if (wasSigned !== Boolean(room.reading.signed)) return;
  const unread = clipsInOrder().filter(isUnread);
  if (!wasSigned && unread.length)
    throw new Error(
      `Answer every clip before signing. Still to read: ${unread.map((clip) => clip.zone).join(", ")}.`,
    );
  const words = inForm();
  const shown = await confirmSignature(words);
  if (!shown) return;
  room.isSigning = true;
  await send(shown, words).catch(async (error) => {
    room.isSigning = false;
    await refresh();
    throw error;
  });
  leaveForm();
  draft.status = "";
  await refresh();
  toast(words.entered_in_error ? "The report is withdrawn." : "Signed. Shift+N opens the next exam.");
}

export async function sign() {
  if (isBusy || reportForm().hidden || !reportForm().reportValidity()) return;
  isBusy = true;
  refuse("");
  try {
    await confirmAndSend();
  } catch (error) {
    refuse(/** @type {Error} */ (error).message);
  } finally {
    isBusy = room.isSigning = false;
  }
}

/** @param {Draft} theirs */
const rivalNote = (theirs) =>
  note(
    "warn",
    h("p", {}, "Another page or device has saved a different text. Nothing has been overwritten. It says:"),
    clashes(theirs).map((name) => passage(labels()[name], theirs[name])),
    h(
      "div",
      { class: "actions" },
      button("Keep both", () => settleRival((mine, other) => `${other}\n${mine}`)),
      button("Use that text", () => settleRival((_, other) => other)),
      button("Use this page’s", () => settleRival((mine) => mine)),
    ),
  );

export function drawReportForm() {
  const form = reportForm();
  const { exam, signed } = room.reading;
  const isWriting = hasText() || form.matches(":has(:is(textarea, [type=text]):focus)");
  form.inert = exam.id !== room.examId;
  form.hidden = Boolean(signed || exam.withdrawn_at) && !room.amending && !isWriting;
  byId("report-title").textContent = signed ? "Your addendum" : "Report";
  for (const name of TEXTS) control(name).previousElementSibling?.replaceChildren(labels()[name]);
  control("plan").required = !signed;
  control("entered_in_error").parentElement?.toggleAttribute("hidden", !signed);
  redraw(
    byId("report-notes"),
    signed &&
      !room.amending &&
      note("warn", "This exam was signed while you were writing. Your text is kept, for an addendum."),
    draft.rival && rivalNote(draft.rival),
    refusal && refusedExam === exam.id && note("bad", refusal),
  );
  redraw(
    byId("report-actions"),
    h("button", { class: "primary", "data-key": "sign" }, signed ? "Sign the addendum…" : "Sign…"),
    button("Phrases…", showPhrases),
    signed && button("Discard…", abandonAddendum),
  );
  redraw(byId("report-status"), draft.status);
  drawDraftedComparison();
  drawOrder();
}

export function startReportForm() {
  const form = reportForm();
  fill(
    form,
    h("h2", { id: "report-title" }),
    TEXTS.map((name) =>
      field(
        REPORT[name],
        h("textarea", {
          name,
          rows: name === "comparison" ? 1 : 2,
          required: name === "impression",
          maxLength: 5000,
          dir: "auto",
        }),
      ),
    ),
    h("div", { id: "drafted" }),
    h("input", { type: "hidden", name: "drafted_comparison" }),
    orderFields(),
    checkbox("Urgent: the nurse must acknowledge this at once", { name: "urgent" }),
    checkbox("The report was entered in error: withdraw it", { name: "entered_in_error" }),
    h("div", { id: "report-notes", class: "stack", role: "alert" }),
    h("div", { id: "report-actions", class: "actions" }),
    h("small", { id: "report-status", role: "status" }),
  );
  startPhrases();
  form.onsubmit = reporting((event) => (event.preventDefault(), sign()));
  form.oninput = () => {
    draft.status = "";
    redraw(byId("report-status"));
    drawDraftedComparison();
    drawOrder();
    saveSoon();
  };
  addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
}
