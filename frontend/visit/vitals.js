// The part of an exam that is typed, with NEWS2 worked out as she goes.
import { checkbox, choices, field, fill, h, note } from "../shared/dom.js";
import { telAddress } from "../shared/phones.js";
import { accounts } from "./accounts.js";
import { news2, readMeasure } from "./news2.js";
import { actions, tables } from "./parts.js";
import { nurse, server } from "./session.js";

/** By NEWS2's level. */
const RESPONSES = [
  "",
  "One sign scores 3, which wants a physician’s review within the hour.",
  "This score wants an urgent review.",
  "This score is an emergency.",
];
const WORRIED_LEVEL = 2;

const measures = () => /** @type {[MeasureName, Measure][]} */ (Object.entries(tables().measures));

/** @param {Record<string, string>} typed */
export function readTyped(typed) {
  /** @type {Vitals} */
  const vitals = {
    on_oxygen: typed.breathing ? typed.breathing === "oxygen" : null,
    consciousness: /** @type {Vitals["consciousness"]} */ (typed.consciousness || null),
  };
  const [errors, warnings] = /** @type {string[][]} */ ([[], []]);
  for (const [name, measure] of measures()) {
    const { value, error, warning } = readMeasure(typed[name] ?? "", measure);
    vitals[name] = value ?? null;
    if (error) errors.push(`${measure.label}: ${error}`);
    if (warning) warnings.push(`${measure.label} ${value} ${measure.unit}`);
  }
  const { indication = "", history = "" } = typed;
  const position = /** @type {Observations["position"]} */ (typed.position ?? "");
  const symptoms = Object.fromEntries(
    Object.keys(tables().symptoms).map((name) => [name, typed[name] || null]),
  );
  return {
    read: { indication, history, position, vitals, symptoms, worried: Boolean(typed.worried) },
    errors,
    warnings,
  };
}

/** What she would have typed for an exam. @param {Observations} exam @returns {Record<string, string>} */
export function asTyped({ indication, history, position, vitals, symptoms, worried }) {
  const numbers = measures().map(([name]) => [name, String(vitals[name] ?? "")]);
  return {
    ...Object.fromEntries(numbers),
    ...Object.fromEntries(Object.keys(tables().symptoms).map((name) => [name, symptoms?.[name] ?? ""])),
    indication,
    history,
    position,
    breathing: typeof vitals.on_oxygen !== "boolean" ? "" : vitals.on_oxygen ? "oxygen" : "air",
    consciousness: vitals.consciousness ?? "",
    worried: worried ? "yes" : "",
  };
}

/** The signs that were taken, in words. @param {Vitals} vitals */
export function vitalLines(vitals) {
  const taken = measures().filter(([name]) => typeof vitals[name] === "number");
  const lines = taken.map(([name, { label, unit }]) => `${label} ${vitals[name]} ${unit}`);
  if (typeof vitals.on_oxygen === "boolean") lines.push(vitals.on_oxygen ? "On oxygen" : "On air");
  if (vitals.consciousness) lines.push(tables().consciousness[vitals.consciousness]);
  return lines;
}

/** The symptoms that she asked about, in words. @param {Observations["symptoms"]} symptoms */
export const symptomLines = (symptoms) =>
  Object.entries(tables().symptoms).flatMap(([name, { label, answers }]) =>
    symptoms?.[name] ? [`${label}: ${answers[symptoms[name]].toLowerCase()}`] : [],
  );

/** @param {{vitals: Vitals, worried: boolean}} exam */
export const urgency = ({ vitals, worried }) =>
  Math.max(news2(tables().news2, vitals, false).level, worried ? WORRIED_LEVEL : 0);

/**
 * With no signal the patient's SpO₂ scale may not be known, and then the higher of the two scores counts.
 * @param {{vitals: Vitals, worried: boolean}} exam @param {boolean | undefined} scale2
 */
export function scoreNote({ vitals, worried }, scale2) {
  const [first, second] = [false, true].map((scale) => news2(tables().news2, vitals, scale));
  const score = scale2 ? second : first;
  const level = scale2 === undefined ? Math.max(first.level, second.level) : score.level;
  const differs = scale2 === undefined && first.text !== second.text;
  const advice =
    "Uploading is not an emergency call. Phone the on-call physician, or the emergency services.";
  return note(
    level || worried ? "bad" : "info",
    h("strong", {}, score.text, scale2 && " (SpO₂ scale 2)"),
    differs && h("p", {}, `If this patient is on SpO₂ scale 2: ${second.text}.`),
    (level > 0 || worried) && [h("p", {}, `${advice} ${RESPONSES[level]}`), actions(callButtons())],
  );
}

/** A nurse who has never signed in here gets the numbers of whoever did last. */
export function callButtons() {
  const known = [nurse(), server.roster, ...accounts()];
  const services = known.find((each) => each?.services.length)?.services ?? [];
  return services
    .filter((service) => service.on_call_number)
    .map(({ id, name, on_call_number: number }) =>
      h(
        "a",
        { class: "button", href: telAddress(number), "data-key": id },
        `Call ${name}: ${number.replaceAll(" ", "\u00a0")}`,
      ),
    );
}

/** @param {string} name @param {Measure} measure */
function measureField(name, measure) {
  const warning = h("p", { class: "field-warning", id: `${name}-warning`, "aria-live": "polite" });
  const input = h("input", {
    name,
    inputMode: "decimal",
    autocomplete: "off",
    "aria-describedby": warning.id,
  });
  const question = () => {
    const read = readMeasure(input.value, measure);
    warning.textContent = read.error ? "Not possible" : (read.warning ?? "");
    input.setAttribute("aria-invalid", String(Boolean(read.error)));
  };
  // Half a number is always odd, so it is questioned on leaving.
  input.onblur = question;
  return { question, element: h("div", {}, field(`${measure.label} (${measure.unit})`, input), warning) };
}

/**
 * @param {Record<string, string>} typed is kept up to date
 * @param {() => boolean | undefined} scale2 @param {(name: string) => unknown} onChange
 */
export function vitalsForm(typed, scale2, onChange) {
  const score = h("div", { role: "status" });
  const fields = measures().map(([name, measure]) => measureField(name, measure));
  const form = h(
    "form",
    { class: "stack", onsubmit: (/** @type {Event} */ event) => event.preventDefault() },
    field(
      "Why this exam?",
      h("input", { name: "indication", maxLength: 300, dir: "auto", autocomplete: "off" }),
    ),
    field("History", h("textarea", { name: "history", rows: 2, maxLength: 5000, dir: "auto" })),
    choices("Position", "position", Object.entries(tables().positions)),
    h("h2", {}, "Ask the patient"),
    Object.entries(tables().symptoms).map(([name, { label, answers }]) =>
      choices(label, name, Object.entries(answers)),
    ),
    h("h2", {}, "Vital signs"),
    h(
      "div",
      { class: "columns vitals" },
      fields.map((each) => each.element),
    ),
    choices("Breathing", "breathing", [
      ["air", "Air"],
      ["oxygen", "Oxygen"],
    ]),
    choices("Consciousness", "consciousness", Object.entries(tables().consciousness)),
    checkbox("I am worried about this patient", { name: "worried", value: "yes" }),
    score,
  );
  for (const control of /** @type {HTMLInputElement[]} */ ([...form.elements])) {
    const text = typed[control.name] ?? "";
    if (["radio", "checkbox"].includes(control.type)) control.checked = control.value === text;
    else if (control.name) control.value = text;
  }
  const showScore = () => fill(score, scoreNote(readTyped(typed).read, scale2()));
  form.oninput = (event) => {
    Object.assign(typed, { worried: "" }, Object.fromEntries(new FormData(form)));
    showScore();
    onChange(/** @type {HTMLInputElement} */ (event.target).name);
  };
  for (const each of fields) each.question();
  showScore();
  return { element: form, showScore };
}
