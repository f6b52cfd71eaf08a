// Runs on the sign-in and sign-out pages, which are outside the app but share its phone.
import { byId } from "../shared/dom.js";
import { forgetPendingSignOut } from "./session.js";
import { allOutgoing, forgetRoster, loadRoster } from "./store.js";

/** @type {HTMLFormElement | null} */ const signOut = byId("sign-out");
byId("sign-in")?.addEventListener("submit", forgetPendingSignOut);
signOut?.addEventListener("submit", (event) => {
  event.preventDefault();
  forgetRoster().finally(() => signOut.submit());
});
await loadRoster(); // Drops a list that is over a day old.
byId("unsent").hidden = !(await allOutgoing()).length;
