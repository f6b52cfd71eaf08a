// For the pages of people and accounts: a button with `data-ask` asks first, and a form is sent once.
import { ask, h } from "../shared/dom.js";

let isSending = false;
addEventListener("pageshow", () => (isSending = false));

for (const form of document.forms) {
  form.addEventListener("submit", (event) => {
    if (isSending) event.preventDefault();
    isSending = true;
  });
}

for (const control of document.querySelectorAll("button")) {
  const { ask: question, effect } = control.dataset;
  if (!question) continue;
  control.onclick = async (event) => {
    event.preventDefault();
    if (await ask(question, h("p", { tabIndex: -1, autofocus: true }, effect), control.textContent ?? ""))
      control.form?.requestSubmit(control);
  };
}
