// What the admin's pages share: tables, forms, and a list of jobs that keeps itself up to date.
import { api, coalesced, request } from "../shared/api.js";
import { ask, badge, button, byId, embedded, fill, h, note, reporting, toast } from "../shared/dom.js";
import { when } from "../shared/format.js";

/** @typedef {import("../shared/dom.js").Child} Child */
export const SERVICE = `services/${embedded("service")}/`;
const MOST_BYTES = 2 ** 30;

/** @param {string[]} heads @param {Child[][]} rows */
export function table(heads, rows) {
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell, at) => h("td", { "data-label": at ? heads[at] : undefined }, cell)),
    ),
  );
  return h(
    "table",
    { class: "rows" },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        heads.map((text) => h("th", {}, text)),
      ),
    ),
    h("tbody", {}, body),
  );
}

/** @param {{value: number, interval: number[] | null} | null} measured @param {number} [places] @param {string} [unit] */
export const figure = (measured, places = 2, unit = "") =>
  measured
    ? `${measured.value.toFixed(places)}${unit}${measured.interval ? ` (${measured.interval.map((end) => end.toFixed(places)).join(" to ")})` : ""}`
    : "cannot be told";

/**
 * Ask before an act that cannot be undone. The focus starts on the text, so a second Enter does nothing.
 * @param {string} question naming the act's object @param {Child} effect @param {string} action
 */
export async function confirmed(question, effect, action) {
  const body = h("div", { class: "stack effect", tabIndex: -1, autofocus: true }, effect);
  return (await ask(question, body, action)) !== null;
}

/** The fields that are filled in. @param {HTMLFormElement} form */
export const filled = (form) =>
  [...new FormData(form)].filter(([, value]) => (value instanceof File ? value.name : value));

/** @param {string} id @param {(form: HTMLFormElement) => Promise<unknown>} send */
export function onSubmit(id, send) {
  const form = byId(id, HTMLFormElement);
  form.onsubmit = reporting(async (event) => {
    event.preventDefault();
    const control = /** @type {HTMLButtonElement} */ (form.querySelector("button:not([type=button])"));
    control.disabled = true;
    await send(form).finally(() => (control.disabled = false));
  });
}

/** @param {string} path @param {HTMLFormElement} form */
export async function postFiles(path, form) {
  const data = new FormData();
  for (const [name, value] of filled(form)) {
    if (value instanceof File && value.size > MOST_BYTES)
      throw new Error("That file is over 1 GB. Split it, or use the command line.");
    data.append(name, value);
  }
  toast("Uploading…");
  await request("POST", `/api/${SERVICE}${path}`, data);
  toast("Uploaded.");
}

/**
 * @param {string[]} kinds @param {(job: any) => string} title @param {(job: any, all: any[]) => Child} result
 * @param {(jobs: any[]) => unknown} [onChange] when a job has moved on
 * @returns {() => Promise<unknown>} reloads the list
 */
export function jobList(kinds, title, result, onChange) {
  let [timer, drawn] = [0, ""];
  const refresh = coalesced(
    reporting(async () => {
      clearTimeout(timer);
      timer = setTimeout(refresh, 5000); // In case this fetch fails.
      /** @type {any[]} */ const jobs = await api(
        "GET",
        `${SERVICE}jobs/?${new URLSearchParams(kinds.map((kind) => ["kind", kind]))}`,
      );
      clearTimeout(timer);
      if (jobs.some((job) => ["queued", "running"].includes(job.state))) timer = setTimeout(refresh, 700);
      const found = JSON.stringify(jobs);
      if (found === drawn) return;
      drawn = found;
      const cards = jobs.map((job) => {
        const cancel = button("Cancel", async () => {
          const effect = h("p", {}, "It cannot be resumed. You would have to start it again.");
          if (await confirmed(`Stop “${title(job)}”?`, effect, "Stop it"))
            await api("DELETE", `jobs/${job.id}/`).then(refresh);
        });
        const pending = h(
          "div",
          { class: "actions", role: "status" },
          badge("info", job.stage || "Waiting…"),
          cancel,
        );
        const heading = h(
          "h2",
          {},
          h("bdi", {}, title(job)),
          " ",
          h("small", {}, `${job.started_by}, ${when(job.created_at)}`),
        );
        return h(
          "section",
          { class: "card stack" },
          heading,
          job.state === "done" ? result(job, jobs) : job.failure ? note("warn", job.failure) : pending,
        );
      });
      fill(byId("jobs"), cards.length ? cards : h("p", { class: "empty" }, "Nothing has been started yet."));
      await onChange?.(jobs);
    }),
  );
  refresh();
  return refresh;
}
