// Running a model in service over the clips that it has not read.
import { inService } from "../admin/service.js";
import { api } from "../shared/api.js";
import { ask, field, h, note, toast } from "../shared/dom.js";

/** @param {string} task @param {string} name @returns {Promise<boolean>} whether a job was started */
export async function runOverEarlierClips(task, name) {
  /** @type {Api<"UnreadClips">} */ const { clips } = await api("GET", inService(`reanalyse/?task=${task}`));
  if (!clips) {
    toast("It has read every clip already.");
    return false;
  }
  const body = [
    h(
      "p",
      {},
      `Clips that it has not read: ${clips.toLocaleString()}. The latest go first, behind all other work.`,
    ),
    field("Only those scanned from (optional)", h("input", { type: "date", name: "since" })),
    h(
      "p",
      {},
      "Physicians will see the new results, and an exam that is still waiting may be raised to Soon. Answers and signed reports stay as they are.",
    ),
  ];
  const given = await ask(`Run the ${name} model over earlier clips?`, body, "Run it");
  if (given) await api("POST", inService("reanalyse/"), { task, since: given.get("since") || undefined });
  return Boolean(given);
}

/** @param {ModelJobResult} result */
export const earlierClipsResult = ({ version, clips, failed }) => [
  h("p", {}, `Clips read by ${version}: ${clips}.`),
  failed > 0 &&
    note("warn", `It failed on ${failed}. The server's log says why. Run it again to retry them.`),
];
