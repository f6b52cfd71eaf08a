// Writing and signing the report.
import { api, coalesced } from "../shared/api.js";
import { ask, button, byId, checkbox, field, fill, h, note, reporting } from "../shared/dom.js";
import { identity, when } from "../shared/format.js";
import { flush, isAnswered, storedAnswer } from "./answers.js";
import { clipsInOrder, onChange, room } from "./room.js";

const TEXTS = { impression: "Impression", plan: "Plan", comparison: "Comparison with the last exam" };
const TYPING_MS = 600;
/** @type {any} */ const form = byId("report");
const [state, refusal] = [h("small", { role: "status" }), h("div", { role: "alert" })];
export const signing = { refresh: async () => {}, onSigned: () => {} };
let [formExam, isUnsaved, timer] = ["", false, 0];

const typed = () => ({
  ...Object.fromEntries(Object.keys(TEXTS).map((name) => [name, form.elements[name].value])),
  urgent: form.elements.urgent.checked,
});
const standing = () =>
  room.reading.reports.find((report) => !report.addenda.some((each) => each.entered_in_error));

export const saveDraft = coalesced(async () => {
  clearTimeout(timer);
  if (!isUnsaved) return;
  isUnsaved = false;
  try {
    await api("PUT", `exams/${formExam}/draft/`, typed());
    state.textContent = "Draft saved.";
  } catch (error) {
    [isUnsaved, state.textContent] = [true, "The draft is not saved yet. Keep this page open."];
    timer = setTimeout(() => saveDraft().catch(() => {}), 3000);
    throw error;
  }
});

export const focusReport = () => (standing() ? addendum() : form.elements.impression.focus());

/** Signing by key may start anywhere on the page. @param {string} why */
function refuse(why) {
  fill(refusal, note("bad", why));
  refusal.scrollIntoView({ block: "nearest" });
}

export async function sign() {
  if (standing() || !form.reportValidity()) return;
  await Promise.all([flush(), saveDraft()]);
  // What is on screen now is what is signed; anything that arrives behind the dialog makes it stale.
  const { exam, clips } = room.reading;
  const current = clips.filter((clip) => !clip.superseded_by);
  const answers = current.flatMap((clip) => storedAnswer(clip.id)?.id ?? []);
  const unread = current.filter((clip) => clip.run && !isAnswered(clip)).map((clip) => clip.zone);
  if (unread.length) return refuse(`Answer every clip before signing. Still to read: ${unread.join(", ")}.`);
  fill(refusal);
  const missing =
    Math.max(exam.expected_clips - clips.length, 0) +
    current.filter((clip) => !clip.run && !clip.failure).length;
  const body = [
    h("p", { class: "card" }, identity(exam.patient)),
    missing > 0 && note("warn", `Clips still on their way: ${missing}. The report will say so.`),
    h("p", {}, "A signed report never changes. You can add to it, or mark it as entered in error."),
  ];
  if (!(await ask("Sign this report?", body, "Sign"))) return;
  try {
    await api("POST", `exams/${exam.id}/sign/`, { ...typed(), revision: exam.revision, answers });
    form.reset();
    await signing.refresh();
    signing.onSigned();
  } catch (error) {
    refuse(/** @type {Error} */ (error).message);
    await signing.refresh();
  }
}

let unsentAddendum = "";
async function addendum() {
  const [report, { revision }] = [standing(), room.reading.exam];
  const { impression, plan } = /** @type {Record<string, any>} */ (typed());
  const text = h("textarea", {
    rows: 4,
    required: true,
    maxLength: 5000,
    dir: "auto",
    value: unsentAddendum || [impression, plan].filter(Boolean).join("\n"),
  });
  const given = await ask(
    "Add to the signed report",
    [field("Addendum", text), checkbox("The report was entered in error: withdraw it", { name: "error" })],
    "Sign the addendum",
  );
  unsentAddendum = text.value;
  if (!given) return;
  await api("POST", `reports/${report?.id}/addenda/`, {
    text: text.value,
    entered_in_error: given.has("error"),
    revision,
  });
  unsentAddendum = "";
  await signing.refresh();
}

fill(
  form,
  h("h2", {}, "Report"),
  Object.entries(TEXTS).map(([name, label]) =>
    field(
      label,
      h("textarea", {
        name,
        rows: name === "comparison" ? 1 : 2,
        required: name !== "comparison",
        maxLength: 5000,
        dir: "auto",
      }),
    ),
  ),
  checkbox("Urgent: the nurse must acknowledge this at once", { name: "urgent" }),
  refusal,
  h("div", { class: "actions" }, h("button", { class: "primary" }, "Sign…"), state),
);
form.onsubmit = reporting((event) => (event.preventDefault(), sign()));
form.oninput = () => {
  isUnsaved = true;
  clearTimeout(timer);
  timer = setTimeout(() => saveDraft().catch(() => {}), TYPING_MS);
};
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());

/** @param {SignedReport} report */
function signedCard(report) {
  const { content } = report;
  return [
    h("h2", {}, report === standing() ? "Signed report" : "Report entered in error"),
    h("small", {}, `${content.signer}, ${when(content.signed_at)}`),
    h("p", {}, content.total, " ", content.count_rule),
    Object.entries(TEXTS).map(
      ([name, label]) =>
        content[name] &&
        h("p", {}, h("strong", {}, `${label} `), h("bdi", { class: "typed" }, content[name])),
    ),
    report.addenda.map((each) =>
      note(
        "info",
        h("p", { class: "typed" }, each.text),
        h("small", {}, `${each.author_name}, ${when(each.created_at)}`),
      ),
    ),
    h(
      "div",
      { class: "actions" },
      h("a", { class: "button", href: `/api/reports/${report.id}/pdf/` }, "PDF"),
      h(
        "a",
        { class: "button", href: `/api/reports/${report.id}/fhir/`, download: "report.fhir.json" },
        "FHIR",
      ),
      report === standing() && button("Add or withdraw…", addendum),
    ),
  ];
}

onChange(() => {
  const { exam, draft, reports } = room.reading;
  if (formExam !== exam.id) {
    for (const name of Object.keys(TEXTS)) form.elements[name].value = draft?.[name] ?? "";
    form.elements.urgent.checked = draft?.urgent ?? false;
    [formExam, unsentAddendum, state.textContent] = [exam.id, "", ""];
    fill(refusal);
  }
  form.hidden = Boolean(standing());
  const isOvertaken = standing() && Object.values(typed()).some(Boolean);
  const late = standing() && clipsInOrder().some((clip) => clip.run) && room.reading.has_late_clip;
  fill(
    byId("signed"),
    isOvertaken &&
      note(
        "warn",
        "This exam was signed while you were writing. Your text is kept, and opens in an addendum.",
      ),
    late && note("warn", "A clip arrived after signing. Read it, then add an addendum."),
    reports.map(signedCard),
  );
});
