import { download } from "../admin/download.js";
import { confirmed } from "../admin/forms.js";
import { api, coalesced } from "../shared/api.js";
import { ask, badge, button, byId, field, fill, h, note, reporting, toast } from "../shared/dom.js";
import { identity } from "../shared/format.js";

/** @param {Patient} patient */
async function change(patient) {
  const research_consent = !patient.research_consent;
  const effect = research_consent
    ? "Sprints and later exports may take this patient’s clips."
    : "Their clips leave every sprint, and the exports that hold them are deleted for good.";
  const question = research_consent ? "Record consent?" : "Record a withdrawal?";
  if (!(await confirmed(question, [h("p", {}, identity(patient)), h("p", {}, effect)], "Record it"))) return;
  await api("PATCH", `patients/${patient.id}/`, { research_consent });
  await search();
}

/** @param {Patient} patient */
async function erase(patient) {
  const body = [
    h("p", {}, identity(patient)),
    note(
      "bad",
      "Their exams, clips and signed reports are deleted for good, with every export that holds them. Check first that the law lets you delete a medical record.",
    ),
    h("p", {}, "Copies in backups, in downloads and in the hospital’s systems are not erased."),
    field(
      "Type their name to confirm",
      h("input", { name: "name", required: true, dir: "auto", autocomplete: "off" }),
    ),
  ];
  const given = await ask("Erase this patient?", body, "Erase for good");
  if (!given) return;
  await api("POST", `patients/${patient.id}/erase/`, { name: given.get("name") });
  toast("Erased.");
  await search();
}

/** @param {Patient} patient */
const row = (patient) =>
  h(
    "div",
    { class: "card actions spread" },
    identity(patient),
    h(
      "div",
      { class: "actions" },
      patient.research_consent ? badge("ok", "✓ Consents to research") : badge("warn", "No consent"),
      button(patient.research_consent ? "Withdraw…" : "Consent…", () => change(patient)),
      button("Download record", () => download(`patients/${patient.id}/handover/`)),
      button("Erase…", () => erase(patient)),
    ),
  );

const search = coalesced(
  reporting(async () => {
    const text = byId("text", HTMLInputElement).value.trim();
    /** @type {Patient[]} */ const found = text ? await api("POST", "patients/search/", { text }) : [];
    fill(
      byId("found"),
      found.length
        ? found.map(row)
        : h("p", { class: "empty" }, text ? "Nobody matches." : "Type to search."),
    );
  }),
);
byId("text").oninput = search;
search();
