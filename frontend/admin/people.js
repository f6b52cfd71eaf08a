import { ask, h } from "../shared/dom.js";

for (const control of document.querySelectorAll("button")) {
  if (!control.dataset.confirm) continue;
  control.onclick = async (event) => {
    event.preventDefault();
    const [act, name] = [control.textContent ?? "", control.closest("tr")?.querySelector("bdi")?.textContent];
    if (await ask(`${act}: ${name}?`, h("p", {}, control.dataset.confirm), act))
      control.form?.requestSubmit(control);
  };
}
