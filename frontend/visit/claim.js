// Claiming the exams that she recorded under a mistyped name.
import { ask, field, h } from "../shared/dom.js";
import { checkPin } from "./accounts.js";
import { labelOf } from "./lock.js";
import { foldedWords } from "./search.js";
import { sendAll } from "./sender.js";
import { adopt } from "./session.js";
import { allOutgoing } from "./store.js";

/**
 * A PIN may be forgotten, or removed by wrong tries, and the exams must still go. Only whoever
 * recorded them knows their patients.
 * @param {Account} account @param {number} user
 */
export async function claimExams(account, user) {
  const input = h("input", { required: true, autocomplete: "off", dir: "auto" });
  const body = field("The PIN that you chose, or the full name of a patient whom you recorded", input);
  if (!(await ask(`Did you record as ${labelOf(account)}?`, body, "They are mine"))) return;
  const proof = input.value.trim();
  /** @param {string} name */
  const inAnyOrder = (name) => foldedWords(name).sort().join(" ");
  const namesPatient = (await allOutgoing()).some(
    (entry) => entry.user === account.user && inAnyOrder(entry.patient.name) === inAnyOrder(proof),
  );
  if (!namesPatient) {
    if (!account.pin || !/^\d+$/.test(proof)) throw new Error("No patient of that name was recorded.");
    await checkPin(account.user, proof);
  }
  await adopt(account, user);
  sendAll();
}
