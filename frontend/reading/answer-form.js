// The reader's own answer on the selected clip. Nothing is ticked beforehand.
import { byId, checkbox, choices, field, fill, h, note, redraw, reporting } from "../shared/dom.js";
import { MAPPED_SIGNS } from "../viewer/signs.js";
import { give, record } from "./answering.js";
import { findingsOf } from "./answers.js";
import { isMarking, markedInWords } from "./ranges.js";
import { clipToAnswer, isLocked, room, selectedClip } from "./room.js";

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

/** @param {Detail} name @param {string} label */
const detail = (name, label) =>
  field(
    label,
    h(
      "select",
      { name },
      new Option("Not given", ""),
      Object.entries(room.tables.details[name]).map(([value, words]) => new Option(words, value)),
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
  h("div", { id: "suggestions", class: "stack" }),
  h(
    "div",
    { class: "columns pair" },
    sign("effusion", "Effusion"),
    sign("consolidation", "Consolidation"),
    detail("effusion_size", "Fluid’s size"),
    detail("effusion_character", "Fluid’s character"),
    detail("consolidation_size", "Consolidated part"),
    detail("bronchograms", "Bronchograms"),
    sign("sliding", "Sliding"),
    sign("lung_point", "Lung point"),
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
  ),
  h("div", { id: "count-problem", role: "alert" }),
  field(
    "Comment, printed in the report",
    h("textarea", { name: "comment", rows: 1, maxLength: 2000, dir: "auto" }),
  ),
  checkbox("Wrong zone", { name: "wrong_zone" }),
  h(
    "small",
    {},
    `Coverage is ${room.tables.grade_definition.replace("The", "the")} The model never rules out fluid or consolidation, and does not assess sliding, so a low grade does not mean a safe patient.`,
  ),
];

/** @param {{target: HTMLInputElement}} event */
function onInput({ target: { name, value, checked } }) {
  if (name === "verdict") return give(value);
  if (name === "comment") return record({ comment: value }, TYPING_MS);
  if (name === "b_line_count") return record({ b_line_count: countIn(value) }, TYPING_MS);
  if (name in room.tables.details) return record({ [name]: value });
  record({ [name]: name === "wrong_zone" ? checked : JSON.parse(value) });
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
  for (const { name } of MAPPED_SIGNS)
    for (const each of room.tables.details_of[name])
      control(each).parentElement?.toggleAttribute("hidden", !findings[name]);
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
