// The entry module of the sign-in and sign-out pages, which are outside the app but share its phone.
import { byId, h } from "../shared/dom.js";
import { accounts, beginSignOut, localSession, endLocalSession, finishSignOut } from "./accounts.js";
import { allOutgoing, forgetRoster, loadRoster } from "./store.js";

/** @type {HTMLFormElement | null} */ const signOut = document.querySelector("#sign-out");
/** @type {HTMLFormElement | null} */ const signIn = document.querySelector("#sign-in");
if (signIn) {
  // The server shows this page only when it has no login, so none is left to use or to end.
  if (localSession()?.byLogin) endLocalSession();
  finishSignOut();
  const link = h("a", { href: "/visit/#/locked" }, "Cannot sign in now? Record a visit on this phone");
  if (accounts().length) signIn.after(link);
}
signIn?.addEventListener("submit", () => {
  endLocalSession();
  finishSignOut();
});
signOut?.addEventListener("submit", (event) => {
  event.preventDefault();
  beginSignOut(); // The app may be open in another tab, and must not use the login's last moment.
  endLocalSession();
  forgetRoster().finally(() => signOut.submit());
});
await loadRoster(); // Drops lists that are over a day old.
byId("unsent").hidden = !(await allOutgoing()).length;
