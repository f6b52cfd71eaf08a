// Sending the admin's forms, and asking before what cannot be undone.
import { request } from "../shared/api.js";
import { ask, byId, h, reporting, toast } from "../shared/dom.js";
import { inService } from "./service.js";

/** @typedef {import("../shared/dom.js").Child} Child */

const MOST_BYTES = 2 ** 30;

/**
 * Ask before an act that cannot be undone. The focus starts on the text, so a second Enter does nothing.
 * @param {string} question naming the act's object @param {Child} effect @param {string} action
 */
export async function confirmed(question, effect, action) {
  const body = h("div", { class: "stack effect", tabIndex: -1, autofocus: true }, effect);
  return (await ask(question, body, action)) !== null;
}

/** The fields that are filled in. @param {HTMLFormElement} form */
export const filled = (form) =>
  [...new FormData(form)].filter(([, value]) => (value instanceof File ? value.name : value));

/** @param {string} id @param {(form: HTMLFormElement) => Promise<unknown>} send */
export function onSubmit(id, send) {
  const form = byId(id, HTMLFormElement);
  form.onsubmit = reporting(async (event) => {
    event.preventDefault();
    const control = /** @type {HTMLButtonElement} */ (form.querySelector("button:not([type=button])"));
    control.disabled = true;
    toast(""); // The last try's refusal would seem to be about this one.
    await send(form).finally(() => (control.disabled = false));
  });
}

/** @param {string} path @param {HTMLFormElement} form */
export async function postFiles(path, form) {
  const data = new FormData();
  for (const [name, value] of filled(form)) {
    if (value instanceof File && value.size > MOST_BYTES)
      throw new Error("That file is over 1 GB. Split it, or use the command line.");
    data.append(name, value);
  }
  toast("Uploading…");
  await request("POST", `/api/${inService(path)}`, data);
  toast("Uploaded.");
}
