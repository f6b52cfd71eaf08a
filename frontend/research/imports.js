// The Imports page: a form for new files, and a card for each import at its latest step.
import { onSubmit, postFiles } from "../admin/forms.js";
import { byId, h } from "../shared/dom.js";
import { importCard } from "./imports/card.js";
import { watchJobs } from "./jobs.js";

/** A card is kept while its job does not change, so that what the admin is choosing in it stays.
 * @type {Map<string, HTMLElement>} */
let cards = new Map();

/**
 * Each job gives way to the one that follows it, unless that failed with nothing left to change.
 * @param {ImportJob[]} jobs
 */
function latestSteps(jobs) {
  const carriesOn = jobs.filter((job) => !job.failure || (job.terms.preview && job.result.sheet));
  const followed = new Set(carriesOn.map((job) => job.terms.confirms ?? job.terms.revises));
  return jobs.filter((job) => !followed.has(job.id) || !job.terms.preview);
}

/** @param {ImportJob[]} jobs */
function draw(jobs) {
  const list = byId("jobs");
  const hadFocus = list.contains(document.activeElement);
  cards = new Map(
    latestSteps(jobs).map((job, place) => {
      const key = `${job.id} ${job.state} ${job.stage} ${!job.terms.preview && place === 0}`;
      return [key, cards.get(key) ?? importCard(job, place === 0, refresh)];
    }),
  );
  const empty = h("p", { class: "empty" }, "Nothing has been imported yet.");
  const wanted = cards.size ? [...cards.values()] : [empty];
  for (const old of [...list.children]) if (!wanted.some((card) => card === old)) old.remove();
  wanted.forEach((card, at) => card.isConnected || list.insertBefore(card, list.children[at]));
  if (hadFocus && !list.contains(document.activeElement)) wanted[0].focus();
}

const refresh = watchJobs(["archive", "patients"], draw);

onSubmit("options", async (form) => {
  await postFiles("imports/", form);
  await refresh();
  [...cards.values()][0]?.focus();
});
