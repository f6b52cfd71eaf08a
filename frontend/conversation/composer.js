// Typing a message. It outlasts a reload and a failure, and goes once however often Send is tapped.
import { field, fill, h, note } from "../shared/dom.js";

export const MOST_LETTERS = 2000;
const PREFIX = "lusweb-message ";

/**
 * @param {string} label @param {string} name under which what is half typed is kept
 * @param {(message: {id: string, text: string}) => Promise<unknown>} send
 * @param {Storage} storage
 */
export function composer(label, name, send, storage) {
  const key = PREFIX + name;
  /** @type {{id: string, text: string} | null} */ let draft = JSON.parse(storage[key] ?? "null");
  const input = h("textarea", { rows: 2, maxLength: MOST_LETTERS, dir: "auto", value: draft?.text ?? "" });
  const problem = h("div", { class: "stack", role: "alert" });
  // Other words are another message, even if the first may have arrived.
  input.oninput = () => (storage[key] = JSON.stringify((draft = { id: newId(), text: input.value })));

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (!draft?.text.trim() || input.readOnly) return input.focus();
    input.readOnly = true;
    try {
      await send(draft);
      [draft, input.value] = [null, ""];
      storage.removeItem(key);
      fill(problem);
    } catch (error) {
      fill(problem, note("bad", `Not sent. ${/** @type {Error} */ (error).message}`));
    } finally {
      input.readOnly = false;
    }
  }

  const submit = h("button", { class: "primary", "aria-label": "Send the message" }, "Send");
  return h("form", { onsubmit }, field(label, input), submit, problem);
}

/** @param {Storage} storage */
export function forgetHalfTyped(storage) {
  for (const key of Object.keys(storage)) if (key.startsWith(PREFIX)) storage.removeItem(key);
}

/** `crypto.randomUUID` needs HTTPS, which a reading room on a ward's own network may lack. */
export const newId = () =>
  "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () =>
    (crypto.getRandomValues(new Uint8Array(1))[0] % 16).toString(16),
  );
