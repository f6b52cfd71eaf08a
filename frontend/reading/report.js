// Writing and signing. One form holds the report and, once that is signed, an addendum.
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
import { flush, forgetUnsaved, isUnread } from "./answers.js";
import {
  clashes,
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
import { clipsInOrder, onChange, room } from "./room.js";
import { confirmSignature, whatWasSeen } from "./sign-dialog.js";

const REPORT = { impression: "Impression", plan: "Plan", comparison: "Comparison with the last exam" };
const ADDENDUM = { ...REPORT, impression: "Addendum", plan: "New plan, if it changes" };
/** @type {any} */ const form = byId("report");
const title = h("h2");
const notes = h("div", { class: "stack", role: "alert" });
const actions = h("div", { class: "actions" });
const status = h("small", { role: "status" });
const inError = checkbox("The report was entered in error: withdraw it", { name: "entered_in_error" });
let [refusal, refusedExam, isBusy] = ["", "", false];

const labels = () => (room.reading.signed ? ADDENDUM : REPORT);

export async function beginAddendum() {
  await saveAsAddendum();
  await flush();
}

export async function focusReport() {
  if (room.reading.signed && !room.amending) await beginAddendum();
  form.elements.impression.focus();
}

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
  form.querySelector(":focus")?.blur();
  await room.refresh();
}

/** Signing by key may start anywhere on the page. @param {string} why */
function refuse(why) {
  [refusal, refusedExam] = [why, draft.exam];
  draw();
  if (why) notes.scrollIntoView({ block: "nearest" });
}

/** @param {Reading} shown @param {Draft} words */
function send(shown, { impression, plan, comparison, urgent, entered_in_error, version }) {
  const given = { plan, comparison, urgent, version, ...whatWasSeen(shown) };
  return shown.signed
    ? api("POST", `reports/${shown.signed.report}/addenda/`, { ...given, text: impression, entered_in_error })
    : api("POST", `exams/${shown.exam.id}/sign/`, { ...given, impression });
}

async function confirmAndSend() {
  const wasSigned = Boolean(room.reading.signed);
  await (wasSigned ? beginAddendum() : Promise.all([saveDraft(), flush()]));
  if (!(await room.refresh())) throw new Error("The exam could not be fetched, so nothing was signed.");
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
    await room.refresh();
    throw error;
  });
  form.querySelector(":focus")?.blur();
  draft.status = "";
  await room.refresh();
  toast(words.entered_in_error ? "The report is withdrawn." : "Signed. Shift+N opens the next exam.");
}

export async function sign() {
  if (isBusy || form.hidden || !form.reportValidity()) return;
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

function draw() {
  const { exam, signed } = room.reading;
  const isWriting = hasText() || form.matches(":has(textarea:focus)");
  form.hidden = (signed || exam.withdrawn_at) && !room.amending && !isWriting;
  title.textContent = signed ? "Your addendum" : "Report";
  for (const name of TEXTS) form.elements[name].previousSibling.textContent = labels()[name];
  form.elements.plan.required = !signed;
  inError.hidden = !signed;
  redraw(
    notes,
    signed &&
      !room.amending &&
      note("warn", "This exam was signed while you were writing. Your text is kept, for an addendum."),
    draft.rival && rivalNote(draft.rival),
    refusal && refusedExam === exam.id && note("bad", refusal),
  );
  redraw(
    actions,
    h("button", { class: "primary", "data-key": "sign" }, signed ? "Sign the addendum…" : "Sign…"),
    signed && button("Discard…", abandonAddendum),
  );
  redraw(status, draft.status);
}

fill(
  form,
  title,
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
  checkbox("Urgent: the nurse must acknowledge this at once", { name: "urgent" }),
  inError,
  notes,
  actions,
  status,
);
form.onsubmit = reporting((event) => (event.preventDefault(), sign()));
form.oninput = () => {
  draft.status = "";
  redraw(status);
  saveSoon();
};
addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
onChange(draw);
