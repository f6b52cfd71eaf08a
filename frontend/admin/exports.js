import { api, coalesced } from "../shared/api.js";
import { badge, button, byId, embedded, fill, h, note, reporting } from "../shared/dom.js";
import { when } from "../shared/format.js";

const PATH = `services/${embedded("service")}/exports/`;
/** @type {HTMLFormElement} */ const form = byId("terms");
let timer = 0;

/** @param {any} snapshot */
function snapshotLines(snapshot) {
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
      `Clips: ${snapshot.clip_count}. Patients: ${snapshot.patient_count}. ${(snapshot.size_bytes / 1e6).toFixed(1)} MB.`,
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

/** @param {any} job */
function card(job) {
  const terms = Object.entries(job.terms).flatMap(([name, value]) =>
    value ? `${name.replace("_", " ")}${value === true ? "" : ` ${value}`}` : [],
  );
  const cancel = button("Cancel", () => api("DELETE", `jobs/${job.id}/`).then(refresh));
  return h(
    "section",
    { class: "card stack" },
    h("h2", {}, `${when(job.created_at)} `, h("small", {}, [`by ${job.started_by}`, ...terms].join(" · "))),
    job.snapshot
      ? snapshotLines(job.snapshot)
      : job.failure
        ? note("warn", job.failure)
        : h("div", { class: "actions" }, badge("info", job.stage || "Waiting…"), cancel),
  );
}

const refresh = coalesced(
  reporting(async () => {
    clearTimeout(timer);
    /** @type {any[]} */ const jobs = await api("GET", PATH);
    fill(
      byId("exports"),
      jobs.length ? jobs.map(card) : h("p", { class: "empty" }, "There are no exports yet."),
    );
    if (jobs.some((job) => !job.snapshot && !job.failure)) timer = setTimeout(refresh, 700);
  }),
);

form.onsubmit = reporting(async (event) => {
  event.preventDefault();
  await api("POST", PATH, Object.fromEntries([...new FormData(form)].filter(([, value]) => value)));
  await refresh();
});
refresh();
