// One link on the Hospital page: its settings, its switch and its test.
import { table } from "../admin/table.js";
import { api } from "../shared/api.js";
import { badge, button, fill, h, note } from "../shared/dom.js";
import { identity, when } from "../shared/format.js";
import { linkFields } from "./link-fields.js";

/** @typedef {Api<"Link">} Link */

/**
 * Run one act of a card at a time, and say in `outcome` how it went.
 * @param {HTMLElement} outcome
 */
export function actor(outcome) {
  let isBusy = false;
  /** @param {string} meanwhile @param {() => Promise<Api<"LinkTest">>} act */
  return async (meanwhile, act) => {
    if (isBusy) return;
    isBusy = true;
    fill(outcome, note("info", meanwhile));
    const { ok, detail } = await act().catch((error) => ({ ok: false, detail: error.message }));
    fill(outcome, note(ok ? "ok" : "bad", detail));
    outcome.scrollIntoView({ block: "nearest" });
    isBusy = false;
  };
}

/** @param {Link} link */
function linkState({ problem, waiting, failed, undelivered = [] }) {
  const rows = undelivered.map(({ report, patient, signed_at, is_withdrawal, state, failure }) => [
    identity(patient),
    h(
      "span",
      {},
      h("a", { href: `/api/reports/${report}/pdf/` }, when(signed_at)),
      is_withdrawal && [" ", badge("bad", "Withdrawn")],
    ),
    state === "failed" ? badge("bad", "Failed") : badge("warn", "Waiting"),
    failure,
  ]);
  const counts = [waiting && `Reports waiting: ${waiting}.`, failed && `Reports that failed: ${failed}.`];
  return [
    problem && note("bad", problem),
    Boolean(waiting || failed) &&
      note(failed ? "bad" : "info", h("strong", {}, counts.filter(Boolean).join(" "))),
    rows.length > 0 && table(["Patient", "Report", "State", "Why"], rows),
  ];
}

/**
 * @param {{title: string, about: string, path: string, fields: import("./link-fields.js").Field[]}} terms
 * `path` is under /api/.
 */
export function linkCard({ title, about, path, fields }) {
  const [heading, news, actions] = ["actions", "stack", "actions"].map((kind) => h("div", { class: kind }));
  const [outcome, body] = [h("div", { role: "status" }), h("div")];
  const summary = h("summary", {}, "Settings");
  const details = h("details", {}, summary, body);
  const act = actor(outcome);
  /** @type {Link} */ let link;
  let form = linkFields(fields);
  let isEdited = false;
  const isSetUp = () => Object.values(link.settings).some(Boolean);

  /** @param {Link} fresh */
  function show(fresh) {
    link = fresh;
    const state = link.is_on ? badge("ok", "On") : badge("info", isSetUp() ? "Off" : "Not set up");
    const flip = button(link.is_on ? "Turn off" : "Turn on", () => change(!link.is_on));
    flip.dataset.key = "switch";
    const tryNow = () => change(true, "They are being tried again. Reload this page to see how it went.");
    const retry = link.is_on && Boolean(link.undelivered?.length) && button("Try them now", tryNow);
    fill(heading, h("h2", {}, title), state);
    fill(news, linkState(link));
    fill(actions, isSetUp() && [button("Test this", test), flip, retry]);
    summary.textContent = isSetUp() ? "Settings" : "Set it up";
  }

  function showSettings() {
    [form, isEdited] = [linkFields(fields, link.settings, link.stored), false];
    const submit = h("div", {}, h("button", { class: "primary", "data-key": "save" }, "Save"));
    const oninput = () => (isEdited = true);
    fill(body, h("form", { class: "stack", onsubmit: save, oninput }, form.element, submit));
  }

  /** @param {Event} event */
  function save(event) {
    event.preventDefault();
    act("Saving…", async () => {
      const { is_on } = await api("GET", path); // Another tab may have switched it.
      show(await api("PUT", path, { is_on, settings: form.values() }));
      showSettings();
      return { ok: true, detail: link.is_on ? "Saved." : "Saved. Test it, and then turn it on." };
    });
  }

  function refuseUnsaved() {
    if (isEdited) throw new Error("Save your changes to the settings first.");
  }

  /** @param {boolean} is_on @param {string} [detail] */
  const change = (is_on, detail = is_on ? "It is on." : "It is off.") =>
    act("Saving…", async () => {
      if (is_on) refuseUnsaved();
      show(await api("PUT", path, { is_on }));
      return { ok: true, detail };
    });

  const test = () =>
    act("Testing…", async () => {
      refuseUnsaved();
      const found = await api("POST", `${path}test/`);
      show(await api("GET", path));
      return { ok: found.ok, detail: `${found.ok ? "It works." : "It does not work."} ${found.detail}` };
    });

  const load = () =>
    api("GET", path).then(
      (fresh) => (show(fresh), showSettings()),
      (error) => fill(news, note("bad", h("p", {}, error.message), button("Try again", load))),
    );
  fill(heading, h("h2", {}, title));
  load();
  const text = h("p", { class: "quiet" }, about);
  return h(
    "section",
    { class: "card stack", "aria-label": title },
    heading,
    text,
    news,
    details,
    actions,
    outcome,
  );
}
