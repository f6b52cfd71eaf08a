import { api } from "../shared/api.js";
import { badge, reporting } from "../shared/dom.js";

for (const control of document.querySelectorAll("button")) {
  control.onclick = reporting(async () => {
    await api("POST", `clips/${control.dataset.rerun}/runs/`);
    control.replaceWith(badge("info", "Queued"));
  });
}
