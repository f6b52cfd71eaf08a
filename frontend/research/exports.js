import { download } from "../admin/download.js";
import { filled, onSubmit } from "../admin/forms.js";
import { inService } from "../admin/service.js";
import { api } from "../shared/api.js";
import { button, h, note } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { drawJobs, watchJobs } from "./jobs.js";

/** @param {ExportJob} job */
function title({ terms: options }) {
  const chosen = Object.entries(options).flatMap(([name, value]) =>
    value ? `${name.replace("_", " ")}${value === true ? "" : ` ${value}`}` : [],
  );
  return ["Export", ...chosen].join(" · ");
}

/** @param {ExportJob} job */
function result({ snapshot }) {
  if (!snapshot) return null;
  const taken = snapshot.downloads.map((each) => `${each.actor} (${when(each.at)})`).join(", ");
  const fetchIt = () => download(`snapshots/${snapshot.id}/file/`).finally(() => setTimeout(refresh, 1000));
  const link = button("Download", fetchIt, "primary");
  link.dataset.key = snapshot.id;
  return [
    h(
      "p",
      {},
      `Clips: ${snapshot.clip_count}. Patients: ${snapshot.patient_count}. ${Math.max(snapshot.size_bytes / 1e6, 0.1).toFixed(1)} MB.`,
    ),
    snapshot.blocked
      ? note("bad", snapshot.blocked, taken && " Ask those who took it to delete their copies.")
      : h("div", {}, link),
    h(
      "small",
      {},
      taken ? `Downloaded by ${taken}` : "Nobody has downloaded it.",
      h("br"),
      `SHA-256 ${snapshot.sha256}`,
    ),
  ];
}

/** @type {() => Promise<unknown>} */
const refresh = watchJobs(["export"], (/** @type {ExportJob[]} */ jobs) =>
  drawJobs(jobs, title, result, refresh),
);
onSubmit("options", (form) =>
  api("POST", inService("exports/"), Object.fromEntries(filled(form))).then(refresh),
);
