import { api, coalesced } from "../shared/api.js";
import { button, byId, fill, h, reporting } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { filled, SERVICE, table } from "./parts.js";

const PAGE = 100;
/** @type {any} */ const form = byId("terms");
/** @type {string[][]} */ let before = [];

/** @param {any} event */
function row({ at, actor, action, subject_type, subject_id, detail }) {
  const follow = () => ((form.elements.subject.value = subject_id), form.oninput());
  const details = Object.entries(detail).flatMap(([name, value]) =>
    value === "" ? [] : `${name}: ${name === "sha256" ? value.slice(0, 12) : value}`,
  );
  return [
    when(at),
    actor,
    action,
    button(`${subject_type} ${subject_id.slice(0, 8)}`, follow, "plain"),
    h("small", {}, details.join(", ")),
  ];
}

const refresh = coalesced(
  reporting(async () => {
    const events = await api(
      "GET",
      `${SERVICE}audit/?${new URLSearchParams(/** @type {any} */ ([...filled(form), ...before]))}`,
    );
    const older = () => ((before = [["before", events.at(-1).id]]), refresh());
    fill(
      byId("events"),
      events.length
        ? h("div", { class: "card" }, table(["When", "Who", "Action", "Subject", "Detail"], events.map(row)))
        : h("p", { class: "empty" }, "No event matches."),
      events.length === PAGE && h("div", {}, button("Older", older)),
    );
  }),
);
form.oninput = () => ((before = []), refresh());
form.onsubmit = (/** @type {Event} */ event) => event.preventDefault();
refresh();
