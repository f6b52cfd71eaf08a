// The Dashboard page: its filters, its figures, and the clips behind one of them.
import { filled } from "../admin/forms.js";
import { api, coalesced } from "../shared/api.js";
import { button, byId, fill, h, reporting } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { drawMap } from "./dashboard/map.js";
import { drawMatrices } from "./dashboard/matrices.js";
import { drawMonths } from "./dashboard/months.js";

const RECOUNT_POLL_MS = 3000;
const form = byId("options", HTMLFormElement);
let timer = 0;

/** @param {Record<string, string>} [more] */
const query = (more = {}) =>
  new URLSearchParams({
    ...Object.fromEntries(filled(form).map(([name, value]) => [name, String(value)])),
    ...more,
  });

/** @param {string} title @param {Record<string, string>} cell @param {number} [page] */
async function showClips(title, cell, page = 0) {
  /** @type {Api<"Cell">} */
  const { clips, more } = await api("GET", `dashboard/clips/?${query({ ...cell, page: String(page) })}`);
  const links = clips.map((clip) =>
    h(
      "a",
      { href: `/clips/${clip.id}/` },
      h("img", { src: `/api/clips/${clip.id}/poster/`, alt: "", loading: "lazy" }),
      h("small", {}, `${clip.zone} ${when(clip.created_at)}`),
      clip.answers.map(({ reader, findings, source, blind }) =>
        h(
          "small",
          { class: "line" },
          h("bdi", {}, reader),
          ": ",
          h("strong", {}, findings.split(".\n")[0]),
          source !== "clinical" && `, ${source}`,
          blind && ", blind",
        ),
      ),
    ),
  );
  const turn = (/** @type {string} */ label, /** @type {number} */ by) =>
    button(label, () => showClips(title, cell, page + by));
  fill(
    byId("behind"),
    h("h2", {}, title),
    links.length ? h("div", { class: "thumbs" }, links) : h("p", { class: "empty" }, "No clips."),
    h("div", { class: "actions" }, page > 0 && turn("Previous", -1), more && turn("Next", 1)),
  );
  byId("behind").hidden = false;
  byId("behind").focus();
}

/** @param {HTMLSelectElement} select @param {string[]} values */
function offer(select, values) {
  for (const value of values)
    if (![...select.options].some((option) => option.value === value)) select.append(h("option", {}, value));
}

/** @param {DashboardFigures} figures @param {boolean} isWaiting for newer ones */
async function draw(figures, isWaiting) {
  byId("counted").hidden = !figures.is_recounting;
  byId("counted").textContent =
    `Counted ${when(figures.counted_at)}.${isWaiting ? " Newer figures are on their way." : ""}`;
  byId("withheld").hidden = !figures.withheld;
  byId("withheld").textContent =
    `Clips left out until your blind answer is final: ${figures.withheld}. Your last answer in a sprint is final once it is closed.`;
  offer(byId("model", HTMLSelectElement), figures.models);
  offer(byId("month", HTMLSelectElement), Object.keys(figures.months).sort());
  drawMatrices(figures, showClips);
  drawMap(figures, showClips);
  await drawMonths(figures, showClips);
}

/** One recount ends the waiting, even if more has happened since. @param {string} countedAt of those shown */
function awaitRecount(countedAt) {
  const asked = String(query());
  const look = reporting(async () => {
    /** @type {DashboardFigures} */ const figures = await api("GET", `dashboard/?${asked}`);
    if (asked !== String(query())) return;
    if (figures.counted_at === countedAt) awaitRecount(countedAt);
    else await draw(figures, false);
  });
  timer = setTimeout(look, RECOUNT_POLL_MS);
}

const load = coalesced(
  reporting(async () => {
    clearTimeout(timer);
    /** @type {DashboardFigures} */ const figures = await api("GET", `dashboard/?${query()}`);
    if (figures.is_recounting) awaitRecount(figures.counted_at);
    byId("behind").hidden = true;
    await draw(figures, figures.is_recounting);
  }),
);
form.onchange = load;
load();
