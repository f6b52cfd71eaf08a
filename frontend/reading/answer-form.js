// The model's opinion of the selected clip, and the reader's own. Nothing is ticked beforehand.
import { api } from "../shared/api.js";
import { ask, button, byId, checkbox, choices, field, fill, h, note, toast } from "../shared/dom.js";
import { progress } from "../shared/format.js";
import { reportIdentifier } from "../shared/identifier.js";
import { answer, findingsOf, isAnswered, saving } from "./answers.js";
import { isMarking, labelMarked } from "./ranges.js";
import {
  clipsInOrder,
  inWords,
  modelInWords,
  onChange,
  room,
  selectedClip,
  tables,
  update,
  zoneName,
} from "./room.js";

/** @typedef {"sliding" | "effusion" | "consolidation" | "heatmap_plausible"} Sign */
/** @type {HTMLFormElement} */ const form = byId("answer");
const TYPING_MS = 800;

/** @param {string} kind "0" to "3", "pleural" or "unreadable" @returns {Partial<Findings>} */
function verdict(kind) {
  if (kind === "unreadable") return { view: "", grade: null, unreadable: true };
  if (kind === "pleural") return { view: "pleural", grade: null, unreadable: false };
  return { view: "parenchymal", grade: Number(kind), unreadable: false };
}

/** Answer for the marked frames if there are any, or else for the clip. @param {string} kind */
export function give(kind) {
  const clip = selectedClip();
  if (isMarking()) return labelMarked(verdict(kind));
  if (clip?.run) answer(clip, verdict(kind));
}

/** Confirm this one clip, once it has played, and go to the next that is unread. */
export function agree() {
  const clip = selectedClip();
  if (!clip?.run) return;
  if (!clip.prediction || !inWords(clip.prediction))
    return toast("There is no model result to agree with. Give your own answer.");
  if (!room.played.has(clip.run)) return toast("Let this clip play through first.");
  answer(clip, verdict(String(clip.prediction.grade ?? "pleural")));
  const clips = clipsInOrder();
  const at = clips.indexOf(clip);
  const next = [...clips.slice(at), ...clips.slice(0, at)].find((each) => each.run && !isAnswered(each));
  if (next) update({ selected: next.id });
}

/** Not assessed, then yes, then no. @param {Sign | "wrong_zone"} name */
export function cycle(name) {
  const clip = selectedClip();
  if (!clip?.run || (name === "heatmap_plausible" && !clip.prediction)) return;
  const now = findingsOf(clip.id)[name];
  answer(clip, { [name]: name === "wrong_zone" ? !now : now === null ? true : now ? false : null });
}

/** @param {string} name */
export const focusField = (name) => /** @type {HTMLElement} */ (form.elements.namedItem(name)).focus();

export async function askRetake() {
  const { exam } = room.reading;
  const zones = tables.protocols[exam.protocol].zones.map(({ code, name }) =>
    h("option", { value: code, selected: code === selectedClip()?.zone }, `${code} ${name}`),
  );
  const body = [
    field("Zone", h("select", { name: "zone" }, zones)),
    field(
      "What should be different?",
      h("input", { name: "text", required: true, autofocus: true, maxLength: 500 }),
    ),
  ];
  const typed = await ask("Ask for a retake", body, "Send to the nurse");
  if (typed) await api("POST", `exams/${exam.id}/notices/`, { kind: "retake", ...Object.fromEntries(typed) });
}

/** @param {Sign} name @param {string} label @param {string[]} words */
const sign = (name, label, [yes, no] = ["Present", "Absent"]) =>
  field(
    label,
    h(
      "select",
      { name },
      [
        ["null", "Not assessed"],
        ["true", yes],
        ["false", no],
      ].map(([value, text]) => h("option", { value }, text)),
    ),
  );

fill(
  form,
  choices(
    "Parenchymal view: B-line coverage",
    "verdict",
    tables.grades.map((text, grade) => [String(grade), `${grade} · ${text}`]),
  ),
  choices("Or", "verdict", [
    ["pleural", "Pleural view"],
    ["unreadable", "Unreadable"],
  ]),
  h(
    "small",
    {},
    `Coverage: ${tables.grade_definition.toLowerCase().replace("b-lines", "B-lines")} The model does not assess sliding, effusion or consolidation, so a low grade does not mean a safe patient.`,
  ),
  h(
    "div",
    { class: "columns pair" },
    sign("sliding", "Sliding"),
    sign("effusion", "Effusion"),
    sign("consolidation", "Consolidation"),
    field("B-line count", h("input", { name: "b_line_count", type: "number", min: 0, max: 30 })),
    sign("heatmap_plausible", "Heatmap", ["Plausible", "Not plausible"]),
    checkbox("Wrong zone", { name: "wrong_zone" }),
  ),
  field("Comment", h("textarea", { name: "comment", rows: 1, maxLength: 2000, dir: "auto" })),
);
form.onsubmit = (event) => event.preventDefault();
form.oninput = (event) => {
  const [clip, control] = [selectedClip(), /** @type {HTMLInputElement} */ (event.target)];
  const { name, value } = control;
  if (!clip || !control.reportValidity()) return;
  if (name === "verdict") answer(clip, verdict(value));
  else if (name === "comment") answer(clip, { comment: value }, TYPING_MS);
  else if (name === "wrong_zone") answer(clip, { wrong_zone: control.checked });
  else
    answer(clip, { [name]: name === "b_line_count" && value ? Number(value) : JSON.parse(value || "null") });
};

let formClip = "";
/** @param {Clip} clip */
function showFindings(clip) {
  const findings = findingsOf(clip.id);
  const kind = findings.unreadable ? "unreadable" : String(findings.grade ?? findings.view);
  for (const control of /** @type {HTMLInputElement[]} */ ([...form.elements])) {
    const value = findings[/** @type {keyof Findings} */ (control.name)];
    if (control.type === "radio") control.checked = control.value === kind;
    else if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.type === "select-one") control.value = String(value);
    else if (control.name && (control !== document.activeElement || formClip !== clip.id))
      control.value = String(value ?? "");
    if (control.name === "heatmap_plausible") control.disabled = !clip.prediction;
  }
  formClip = clip.id;
}

/** Never 0% or 100%, which no model can know. @param {number} probability */
const percent = (probability) =>
  probability < 0.01 ? "under 1%" : probability > 0.99 ? "over 99%" : `${Math.floor(probability * 100)}%`;

/** @param {Clip} clip */
function opinion(clip) {
  const { prediction, run } = clip;
  if (!run) return note(clip.failure ? "bad" : "info", clip.failure || progress(clip));
  const canAgree = prediction && inWords(prediction);
  const chance =
    prediction &&
    (prediction.grade === null ? prediction.pleural_probability : prediction.b_line_probability);
  const confirm = h(
    "button",
    {
      type: "button",
      class: "primary",
      "data-key": "agree",
      disabled: !room.played.has(run),
      onclick: agree,
    },
    room.played.has(run) ? "Agree" : "Playing…",
    h("kbd", {}, "A"),
  );
  const basis =
    canAgree &&
    `${prediction.grade === null ? "Pleural view" : "Any B-lines"}: ${percent(chance ?? 0)}${clip.facts?.still ? ", from one still picture" : ""}`;
  return [
    h(
      "div",
      { class: "actions spread" },
      h(
        "p",
        { class: "identity" },
        modelInWords(clip),
        h("small", {}, clip.withheld ? "The result shows once you have answered." : basis),
      ),
      canAgree && confirm,
    ),
    clip.advice && note("warn", clip.advice),
  ];
}

onChange(() => {
  const clip = selectedClip();
  form.hidden = !clip?.run;
  if (!clip)
    return (
      fill(byId("opinion"), h("p", { class: "empty" }, "No clip has arrived yet.")),
      fill(byId("clip-actions"), button("Ask for a retake", askRetake))
    );
  showFindings(clip);
  fill(
    byId("opinion"),
    h("h2", {}, `${clip.zone} ${zoneName(clip.zone)}`),
    clip.warnings.map((text) => note("bad", text)),
    opinion(clip),
    saving.failed && note("bad", "Your answers are not saved yet. Keep this page open; it keeps trying."),
  );
  const unanalysed =
    clip.failure || (clip.prediction && !(clip.prediction.view_model && clip.prediction.b_line_model));
  fill(
    byId("clip-actions"),
    button("Ask for a retake", askRetake, "plain"),
    clip.hold
      ? h("a", { href: `/clips/${clip.id}/repair/`, title: clip.hold }, "Held: check it")
      : clip.run && button("I can see a name", () => reportIdentifier(clip), "plain"),
    unanalysed && button("Analyse again", () => api("POST", `clips/${clip.id}/runs/`), "plain"),
  );
});
