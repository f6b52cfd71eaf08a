import { filled } from "../admin/forms.js";
import { inService } from "../admin/service.js";
import { table } from "../admin/table.js";
import { api, coalesced } from "../shared/api.js";
import { button, byId, fill, h, note, reporting } from "../shared/dom.js";
import { identity, when } from "../shared/format.js";

const PAGE = 100;
const MOST_OFFERED = 8;
// Anything else may be a name that was typed in the wrong field, and must stay out of the address.
const SUBJECT = /^([a-z]+ +)?(\d+|[\da-f]{8}[\da-f-]*)$/i;
const form = byId("options", HTMLFormElement);
/** @type {{patient?: Patient, before?: number}} */ const chosen = {};

/** @param {Api<"Event">} event */
function row({ at, actor, action, subject_type, subject_id, detail }) {
  const subject = `${subject_type} ${subject_id.slice(0, 8)}`;
  const follow = () => {
    byId("subject", HTMLInputElement).value = subject;
    return searchAgain();
  };
  const details = Object.entries(/** @type {Record<string, unknown>} */ (detail)).flatMap(([name, value]) =>
    value === "" ? [] : `${name}: ${name === "sha256" ? String(value).slice(0, 12) : value}`,
  );
  return [
    when(at),
    actor,
    action,
    button(subject, follow, "plain"),
    details.length > 0 && h("small", {}, details.join(", ")),
  ];
}

async function showEvents() {
  const query = new URLSearchParams(filled(form).map(([name, value]) => [name, String(value).trim()]));
  const subject = query.get("subject");
  if (subject && !SUBJECT.test(subject))
    return fill(byId("events"), note("info", "Type an id as the log shows it, or its first eight letters."));
  if (chosen.patient) query.set("patient", chosen.patient.id);
  if (chosen.before) query.set("before", String(chosen.before));
  /** @type {Api<"Event">[]} */ const events = await api("GET", inService(`audit/?${query}`));
  const older = () => {
    chosen.before = events.at(-1)?.id;
    return refresh();
  };
  fill(
    byId("events"),
    events.length
      ? h("div", { class: "card" }, table(["When", "Who", "Action", "Subject", "Detail"], events.map(row)))
      : h("p", { class: "empty" }, "No event in this service’s log matches."),
    h(
      "div",
      { class: "actions" },
      chosen.before && button("Newest", searchAgain),
      events.length === PAGE && button("Older", older),
    ),
  );
}
const refresh = coalesced(reporting(showEvents));

function searchAgain() {
  chosen.before = undefined;
  return refresh();
}

/** @param {Patient} [patient] */
function choose(patient) {
  chosen.patient = patient;
  byId("patient", HTMLInputElement).value = "";
  fill(
    byId("patients"),
    patient &&
      h(
        "div",
        { class: "card actions spread" },
        identity(patient),
        button("Show everybody", () => choose()),
      ),
  );
  (byId("patients").querySelector("button") ?? byId("patient")).focus();
  return searchAgain();
}

async function offerPatients() {
  const text = byId("patient", HTMLInputElement).value.trim();
  if (chosen.patient) {
    chosen.patient = undefined;
    searchAgain();
  }
  /** @type {Patient[]} */ const found = text ? await api("POST", "patients/search/", { text }) : [];
  if (chosen.patient) return;
  const offers = found
    .slice(0, MOST_OFFERED)
    .map((patient) => h("button", { type: "button", onclick: () => choose(patient) }, identity(patient)));
  fill(
    byId("patients"),
    offers.length > 0 && h("small", {}, "Choose one, to see only their events."),
    offers.length > 0 && h("div", { class: "actions offers" }, offers),
    found.length > MOST_OFFERED && h("small", {}, "More match. Type more of the name."),
    text && !found.length && h("small", {}, "No patient matches."),
  );
}

byId("patient").oninput = coalesced(reporting(offerPatients));
form.oninput = searchAgain;
form.onsubmit = (event) => event.preventDefault();
refresh();
