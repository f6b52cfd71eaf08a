// The form fields of a link's settings.
import { checkbox, h } from "../shared/dom.js";

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {"text" | "url" | "number" | "password" | "checkbox" | "textarea" | "select"} [type]
 * @property {string} [hint]
 * @property {boolean} [required]
 * @property {boolean} [secret] never shown again, as a password is not
 * @property {[string, string][]} [options] a select's values and labels
 * @property {unknown} [initial] its value until one is saved
 * @property {(values: Record<string, any>) => boolean} [when] whether it applies
 */

/** @param {Field} field */
const isSecret = (field) => field.secret || field.type === "password";

/** @param {Field} field @param {unknown} value */
function control({ name, type = "text", required, options = [] }, value) {
  const shared = { name, required, autocomplete: type === "password" ? "new-password" : "off" };
  const text = { ...shared, value: String(value ?? ""), spellcheck: false, autocapitalize: "none" };
  if (type === "textarea") return h("textarea", { ...text, rows: 3 });
  if (type !== "select") return h("input", { type, ...text });
  const choices = options.map(([code, label]) =>
    h("option", { value: code, selected: code === value }, label),
  );
  return h("select", shared, choices);
}

/** @param {Field} field @param {unknown} value @param {boolean} isStored */
function labelled(field, value, isStored) {
  const hint = [isStored && "One is stored. Leave this empty to keep it.", field.hint]
    .filter(Boolean)
    .join(" ");
  const id = `hint-${Math.random().toString(36).slice(2)}`;
  const described = hint ? { "aria-describedby": id } : {};
  const small = hint && h("small", { id }, hint);
  if (field.type === "checkbox") {
    const box = checkbox(field.label, { name: field.name, checked: Boolean(value), ...described });
    return h("div", { class: "wide" }, box, small);
  }
  const input = control({ ...field, required: field.required && !isStored }, value);
  if (hint) input.setAttribute("aria-describedby", id);
  const remove = isStored && checkbox(`Remove the stored one`, { name: `remove-${field.name}` });
  return h("div", {}, h("label", { class: "field" }, h("span", {}, field.label), input), small, remove);
}

/**
 * @param {Field[]} fields @param {Record<string, unknown>} [saved] @param {string[]} [stored]
 * @returns {{element: HTMLElement, values: () => Record<string, unknown>}}
 */
export function linkFields(fields, saved = {}, stored = []) {
  const boxes = fields.map((field) =>
    labelled(field, isSecret(field) ? "" : (saved[field.name] ?? field.initial), stored.includes(field.name)),
  );
  const element = h("div", { class: "columns link-fields", oninput: showThoseThatApply }, boxes);
  /** @param {string} name */
  const input = (name) => /** @type {HTMLInputElement} */ (element.querySelector(`[name="${name}"]`));

  function typed() {
    const read = (/** @type {Field} */ { name, type }) =>
      input(name)[type === "checkbox" ? "checked" : "value"];
    return Object.fromEntries(fields.map((field) => [field.name, read(field)]));
  }

  function showThoseThatApply() {
    fields.forEach((field, index) => {
      boxes[index].hidden = input(field.name).disabled = field.when?.(typed()) === false;
    });
  }

  /** A secret that is left out is kept, and an empty one is removed. */
  function values() {
    const all = typed();
    for (const { name } of fields) {
      if (input(name).disabled) stored.includes(name) ? (all[name] = "") : delete all[name];
      else if (stored.includes(name) && !all[name] && !input(`remove-${name}`).checked) delete all[name];
    }
    return all;
  }

  showThoseThatApply();
  return { element, values };
}
