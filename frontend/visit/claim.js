// Other people's unsent exams, and a way to claim those that she recorded under a mistyped name.
import { ask, button, field, h, note } from "../shared/dom.js";
import { accounts, checkPin, isUnverified } from "./accounts.js";
import { labelOf } from "./lock.js";
import { foldedWords } from "./search.js";
import { sendAll } from "./sender.js";
import { adopt, nurse, server } from "./session.js";
import { allOutgoing } from "./store.js";

export async function othersUnsent() {
  const user = nurse()?.user ?? 0;
  const others = (await allOutgoing()).filter((entry) => entry.user !== user);
  const claimable = accounts().filter(
    (account) => isUnverified(account) && others.some((entry) => entry.user === account.user),
  );
  return (
    others.length > 0 &&
    note(
      "warn",
      h("p", {}, "This phone holds unsent exams. They go when the person who made them signs in."),
      server.link === "online" &&
        claimable.map((each) => button(`I recorded as ${labelOf(each)}`, () => claim(each, user))),
    )
  );
}

/**
 * A PIN may be forgotten, or removed by wrong tries, and the exams must still go. Only whoever
 * recorded them knows their patients.
 * @param {Account} account @param {number} user
 */
async function claim(account, user) {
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
