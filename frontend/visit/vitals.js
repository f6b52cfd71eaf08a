// The part of an exam that is typed, with NEWS2 worked out as she goes.
import { checkbox, choices, field, fill, h, note } from "../shared/dom.js";
import { news2, readMeasure } from "./news2.js";
import { tables } from "./parts.js";
import { session } from "./session.js";

/** @param {Record<string, string>} typed */
export function readVitals(typed) {
  /** @type {Vitals} */
  const vitals = {
    on_oxygen: typed.breathing ? typed.breathing === "oxygen" : null,
    consciousness: typed.consciousness || null,
  };
  const [errors, doubts] = /** @type {string[][]} */ ([[], []]);
  for (const [name, measure] of Object.entries(tables.measures)) {
    const { value, error, doubt } = readMeasure(typed[name] ?? "", measure);
    vitals[name] = value ?? null;
    if (error) errors.push(`${measure.label}: ${error}`);
    if (doubt) doubts.push(`${measure.label} ${value} ${measure.unit}`);
  }
  return { vitals, errors, doubts };
}

/**
 * With no signal the patient's SpO₂ scale is not known, so the higher of the two scores is shown.
 * @param {Outgoing} entry @param {boolean | undefined} scale2
 */
export function scoreNote(entry, scale2) {
  const { vitals } = readVitals(entry.typed);
  const [first, second] = [false, true].map((scale) => news2(tables.news2, vitals, scale));
  const score = scale2 ? second : first;
  const level = scale2 === undefined ? Math.max(first.level, second.level) : score.level;
  const differs = scale2 === undefined && first.text !== second.text;
  const numbers = (session.roster?.services ?? []).filter((service) => service.on_call_number);
  const calls = numbers.map(({ name, on_call_number: number }) =>
    h(
      "a",
      { class: "button", href: `tel:${number.replace(/[^\d+]/g, "")}` },
      `Call ${name}: ${number.replaceAll(" ", "\u00a0")}`,
    ),
  );
  return note(
    level >= 2 ? "bad" : level ? "warn" : "info",
    h("strong", {}, score.text, scale2 && " (SpO₂ scale 2)"),
    differs && h("p", {}, `If this patient is on SpO₂ scale 2: ${second.text}.`),
    (level > 0 || entry.typed.worried) && [
      h(
        "p",
        {},
        "Uploading is not an emergency call. Phone the on-call physician, or the emergency services.",
      ),
      h("div", { class: "actions" }, calls),
    ],
  );
}

/** @param {Outgoing} entry @param {() => boolean | undefined} scale2 @param {() => unknown} onChange */
export function vitalsForm(entry, scale2, onChange) {
  const score = h("div", { role: "status" });
  const measures = Object.entries(tables.measures).map(([name, measure]) => {
    const doubt = h("p", { class: "doubt", id: `${name}-doubt`, "aria-live": "polite" });
    const input = h("input", {
      name,
      inputMode: "decimal",
      autocomplete: "off",
      "aria-describedby": doubt.id,
    });
    const question = () => {
      const read = readMeasure(input.value, measure);
      doubt.textContent = read.error ? "Not possible" : (read.doubt ?? "");
      input.setAttribute("aria-invalid", String(Boolean(read.error)));
    };
    // Half a number is always odd, so it is questioned on leaving.
    input.onblur = question;
    return { question, element: h("div", {}, field(`${measure.label} (${measure.unit})`, input), doubt) };
  });
  const form = h(
    "form",
    { class: "stack", onsubmit: (/** @type {Event} */ event) => event.preventDefault() },
    field(
      "Why this exam?",
      h("input", { name: "indication", maxLength: 300, dir: "auto", autocomplete: "off" }),
    ),
    field("History", h("textarea", { name: "history", rows: 2, maxLength: 5000, dir: "auto" })),
    choices("Position", "position", Object.entries(tables.positions)),
    h("h2", {}, "Vital signs"),
    h(
      "div",
      { class: "columns vitals" },
      measures.map((each) => each.element),
    ),
    choices("Breathing", "breathing", [
      ["air", "Air"],
      ["oxygen", "Oxygen"],
    ]),
    choices("Consciousness", "consciousness", Object.entries(tables.consciousness)),
    checkbox("I am worried about this patient", { name: "worried", value: "yes" }),
    score,
  );
  for (const control of /** @type {HTMLInputElement[]} */ ([...form.elements])) {
    const typed = entry.typed[control.name] ?? "";
    if (["radio", "checkbox"].includes(control.type)) control.checked = control.value === typed;
    else if (control.name) control.value = typed;
  }
  const showScore = () => fill(score, scoreNote(entry, scale2()));
  form.oninput = () => {
    entry.typed = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
    showScore();
    onChange();
  };
  for (const each of measures) each.question();
  showScore();
  return { element: form, showScore };
}
