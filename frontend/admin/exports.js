import { api } from "../shared/api.js";
import { h, note } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { filled, jobList, onSubmit, SERVICE } from "./parts.js";

/** @param {any} job */
function title({ terms }) {
  const chosen = Object.entries(terms).flatMap(([name, value]) =>
    value ? `${name.replace("_", " ")}${value === true ? "" : ` ${value}`}` : [],
  );
  return ["Export", ...chosen].join(" · ");
}

/** @param {any} job */
function result({ snapshot }) {
  const taken = snapshot.downloads
    .map((/** @type {any} */ each) => `${each.actor} (${when(each.at)})`)
    .join(", ");
  const link = h(
    "a",
    {
      class: "button primary",
      href: `/api/snapshots/${snapshot.id}/file/`,
      "data-key": snapshot.id,
      onclick: () => setTimeout(refresh, 1000),
    },
    "Download",
  );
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

const refresh = jobList(["export"], title, result);
onSubmit("terms", (form) =>
  api("POST", `${SERVICE}exports/`, Object.fromEntries(filled(form))).then(refresh),
);
