import { button, h } from "./dom.js";

/** A dialog that only shows something. @param {string} title @param {import("./dom.js").Child} body */
export function sheet(title, body) {
  const close = button("Close", () => dialog.close());
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h("div", { class: "stack" }, h("h2", {}, title), body, close),
  );
  dialog.addEventListener("close", () => dialog.remove());
  // It may open under the second tap of a double tap.
  dialog.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
