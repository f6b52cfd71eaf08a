// The reader's own answer on the selected clip. Nothing is ticked beforehand.
import { byId, checkbox, choices, field, fill, h, note, redraw, reporting } from "../shared/dom.js";
import { give } from "./answering.js";
import { findingsOf } from "./answers.js";
import { isMarking, markedInWords } from "./ranges.js";
import { clipToAnswer, isLocked, room, selectedClip } from "./room.js";
import { answer } from "./saving.js";

const TYPING_MS = 800;
const MOST_B_LINES = 30;
const GRADES_LEGEND = "Parenchymal view: B-line coverage";
/** The clip that the form shows. */ let formClip = "";

const answerForm = () => byId("answer", HTMLFormElement);
/** @param {string} name */
const control = (name) => /** @type {HTMLInputElement} */ (answerForm().elements.namedItem(name));

/** @param {string} name */
export const focusField = (name) => clipToAnswer() && control(name).focus();

/** @param {string} typed @returns {number | null} */
const countIn = (typed) =>
  /^\s*\d+\s*$/.test(typed) && Number(typed) <= MOST_B_LINES ? Number(typed) : null;

/** @param {import("./answering.js").Sign} name @param {string} label @param {string[]} words */
const sign = (name, label, [yes, no] = ["Present", "Absent"]) =>
  field(
    label,
    h(
      "select",
      { name },
      h("option", { value: "null" }, "Not assessed"),
      h("option", { value: "true" }, yes),
      h("option", { value: "false" }, no),
    ),
  );

const fields = () => [
  choices(
    GRADES_LEGEND,
    "verdict",
    room.tables.grades.map((text, grade) => [String(grade), `${grade} · ${text}`]),
  ),
  choices("Or", "verdict", [
    ["pleural", "Pleural view"],
    ["unreadable", "Unreadable"],
  ]),
  h(
    "small",
    {},
    `Coverage: ${room.tables.grade_definition.toLowerCase().replace("b-lines", "B-lines")} The model does not assess sliding, effusion or consolidation, so a low grade does not mean a safe patient.`,
  ),
  h(
    "div",
    { class: "columns pair" },
    sign("sliding", "Sliding"),
    sign("effusion", "Effusion"),
    sign("consolidation", "Consolidation"),
    // In a number field, an arrow or the wheel would change the count.
    field(
      "B-line count",
      h("input", {
        name: "b_line_count",
        type: "text",
        inputMode: "numeric",
        autocomplete: "off",
        "aria-describedby": "count-problem",
      }),
    ),
    sign("heatmap_plausible", "Heatmap", ["Plausible", "Not plausible"]),
    checkbox("Wrong zone", { name: "wrong_zone" }),
  ),
  h("div", { id: "count-problem", role: "alert" }),
  field("Comment", h("textarea", { name: "comment", rows: 1, maxLength: 2000, dir: "auto" })),
];

/** @param {{target: HTMLInputElement}} event */
function onInput({ target: { name, value, checked } }) {
  const clip = clipToAnswer();
  if (!clip) return;
  if (name === "verdict") return give(value);
  if (name === "comment") return answer(clip, { comment: value }, TYPING_MS);
  if (name === "b_line_count") return answer(clip, { b_line_count: countIn(value) }, TYPING_MS);
  answer(clip, { [name]: name === "wrong_zone" ? checked : JSON.parse(value) });
}

/** @param {Clip} clip */
function showFindings(clip) {
  const findings = findingsOf(clip);
  const kind = findings.unreadable ? "unreadable" : String(findings.grade ?? findings.view);
  const count = control("b_line_count");
  const isBadCount = formClip === clip.id && count.value.trim() !== "" && countIn(count.value) === null;
  /** @type {NodeListOf<HTMLInputElement>} */ const controls = answerForm().querySelectorAll("[name]");
  for (const control of controls) {
    const value = findings[/** @type {keyof Findings} */ (control.name)];
    if (control.matches("textarea, [type=text]")) {
      const isInHand = control === document.activeElement || (control === count && isBadCount);
      if (formClip !== clip.id || !isInHand) control.value = String(value ?? "");
      control.readOnly = isLocked(clip); // Disabled, it would lose the focus, and her typing become commands.
      continue;
    }
    if (control.type === "radio") control.checked = !isMarking() && control.value === kind;
    else if (control.type === "checkbox") control.checked = Boolean(value);
    else control.value = String(value);
    control.disabled = isLocked(clip) || (control.name === "heatmap_plausible" && !clip.prediction);
  }
  count.setAttribute("aria-invalid", String(isBadCount));
  redraw(
    byId("count-problem"),
    isBadCount && note("bad", `A count is a whole number from 0 to ${MOST_B_LINES}. No count is saved.`),
  );
  const [legend] = answerForm().getElementsByTagName("legend");
  legend.textContent = isMarking() ? `For ${markedInWords()} only` : GRADES_LEGEND;
  formClip = clip.id;
}

export function drawAnswerForm() {
  const clip = selectedClip();
  answerForm().hidden = !clip?.run;
  if (clip) showFindings(clip);
}

export function startAnswerForm() {
  const form = answerForm();
  fill(form, fields());
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = reporting(onInput);
}
