// On the worklist: what nurses have written that no physician has read. Its exam may be signed already.
import { api } from "../shared/api.js";
import { h, redraw } from "../shared/dom.js";
import { identity, since } from "../shared/format.js";
import { calmly, listen } from "../shared/live.js";
import { excerpt, lastOfEach } from "./excerpts.js";

const PAUSE_MS = 2000;
const MOST_SHOWN = 3; // or they would push an emergency off the screen

/** @param {Api<"UnreadMessage">} reply */
const row = (reply) =>
  h(
    "div",
    { class: "note info actions spread" },
    h("a", { href: `/patients/${reply.patient.id}/` }, identity(reply.patient)),
    h(
      "p",
      { style: "flex: 1 1 14rem" },
      h("small", {}, h("bdi", {}, reply.author), `, ${since(reply.created_at)} ago: `),
      h("bdi", {}, excerpt(reply)),
    ),
    h(
      "a",
      { class: "button", href: `/exams/${reply.exam}/#conversation`, "data-key": reply.exam },
      "Read the message",
    ),
  );

/** @param {HTMLElement} element stays empty while there are none */
export function start(element) {
  element.classList.add("stack");
  async function refresh() {
    /** @type {Api<"UnreadMessage">[] | undefined} */
    const replies = await api("GET", "replies/").catch(() => undefined); // The worklist says when the server is lost.
    if (!replies) return;
    const rows = lastOfEach(replies).map(row);
    redraw(
      element,
      rows.length > 0 && [h("h2", {}, "Messages from nurses"), rows.slice(0, MOST_SHOWN)],
      rows.length > MOST_SHOWN &&
        h("small", {}, `And ${rows.length - MOST_SHOWN} more, which show as these are read.`),
    );
  }
  listen("updates/", calmly(refresh, PAUSE_MS));
}
