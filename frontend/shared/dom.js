// Building elements. Text only ever goes in as text, so nothing that a user typed becomes markup.

/** @typedef {Node | string | number | null | undefined | false | Child[]} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} [properties] names with a hyphen, `role` and `list` are attributes
 * @param {...Child} children
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (name === "class" || name === "role" || name === "list" || name.includes("-")) {
      element.setAttribute(name, value);
    } else Object.assign(element, { [name]: value });
  }
  element.append(...nodes(children));
  return element;
}

/** @param {Child[]} children @returns {(Node | string)[]} */
function nodes(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return nodes(child);
    if (child instanceof Node) return [child];
    return child || child === 0 ? [String(child)] : [];
  });
}

/**
 * Replace an element's content. Focus returns to the control with the same `data-key`.
 * @param {Element} element @param {...Child} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  const key = focused && focused.getAttribute("data-key");
  element.replaceChildren(...nodes(children));
  const again = key && element.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
}

/**
 * `fill`, for what is drawn at every change. If nothing differs, the old elements stay and take the new
 * handlers, so that a click under way, selected text and a screen reader's place all survive.
 * @param {HTMLElement} element @param {...Child} children
 */
export function redraw(element, ...children) {
  const fresh = h("div", {}, children);
  if (fresh.innerHTML !== element.innerHTML) return fill(element, [...fresh.childNodes]);
  const buttons = fresh.querySelectorAll("button");
  element.querySelectorAll("button").forEach((old, index) => (old.onclick = buttons[index].onclick));
}

/**
 * An element of the page's own template.
 * @template {Element} [Kind=HTMLElement]
 * @param {string} id @param {new () => Kind} [kind] such as HTMLInputElement
 * @returns {NoInfer<Kind>}
 */
export function byId(id, kind) {
  /** @type {unknown} */ const element = document.getElementById(id);
  /** @type {new () => Element} */ const expected = kind ?? HTMLElement;
  if (!(element instanceof expected)) throw new TypeError(`The page has no ${expected.name} #${id}.`);
  return /** @type {Kind} */ (element);
}

/** @param {string} id @returns {any} */
export const embedded = (id) => JSON.parse(byId(id).textContent);

/** @param {string} label @param {(event: Event) => unknown} onclick @param {string} [kind] */
export const button = (label, onclick, kind = "") =>
  h("button", { type: "button", class: kind, "data-key": label, onclick: reporting(onclick) }, label);

/** @param {"ok" | "warn" | "bad" | "info"} tone @param {...Child} children */
export const note = (tone, ...children) => h("div", { class: `note ${tone}` }, children);

/** @param {"ok" | "warn" | "bad" | "info"} tone @param {string} text */
export const badge = (tone, text) => h("span", { class: `badge ${tone}` }, text);

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

/** @param {string} label @param {Record<string, any>} properties */
export const checkbox = (label, properties) =>
  h("label", { class: "check" }, h("input", { type: "checkbox", ...properties }), label);

/**
 * Radio buttons that look like one segmented control.
 * @param {string} legend @param {string} name @param {[string, string][]} options values and labels
 */
export function choices(legend, name, options) {
  const labels = options.map(([value, label]) =>
    h("label", {}, h("input", { type: "radio", name, value }), h("span", {}, label)),
  );
  return h("fieldset", { class: "choices" }, h("legend", {}, legend), h("div", {}, labels));
}

let toastTimer = 0;
/** @param {string} text */
export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), 6000);
}

/**
 * Wrap a handler so that its failure is shown rather than lost.
 * @param {(...values: any[]) => unknown} handler
 */
export function reporting(handler) {
  return async (/** @type {any[]} */ ...values) => {
    try {
      await handler(...values);
    } catch (error) {
      toast(/** @type {Error} */ (error).message);
    }
  };
}

/**
 * Ask in a dialog. Resolves to what was typed in it, or to null if it was dismissed.
 * @param {string} title @param {Child} body @param {string} action
 * @returns {Promise<FormData | null>}
 */
export function ask(title, body, action) {
  const cancel = button("Cancel", () => dialog.close());
  const confirm = h("button", { class: "primary", value: "yes" }, action);
  const actions = h("div", { class: "actions" }, confirm, cancel);
  const form = h("form", { method: "dialog", class: "stack" }, h("h2", {}, title), body, actions);
  const dialog = h("dialog", { "aria-label": title }, form);
  /** The dialog may open under the second tap of a double tap. @param {MouseEvent} event */
  function ignoreSecondTap(event) {
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  }
  dialog.addEventListener("click", ignoreSecondTap, { capture: true });
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      resolve(dialog.returnValue === "yes" ? new FormData(form) : null);
      dialog.remove();
    };
  });
}
