// Whose the app is, whether it can reach the server, and signing out.
import { ask, byId, fill, h, note, redraw } from "../shared/dom.js";
import { localSession } from "./accounts.js";
import { labelOf, signInAddress } from "./lock.js";
import { nurse, ownOutgoing, server, signOut } from "./session.js";

export function drawHeader() {
  const account = nurse();
  const how = localSession()?.byLogin ? "Signed in as" : "Recording as";
  fill(byId("whose"), account && [`${how} `, h("strong", {}, h("bdi", {}, labelOf(account)))]);
  byId("sign-out").hidden = byId("account").hidden = !account;
  redraw(byId("connection"), connectionNote(Boolean(account)));
}

/** @param {boolean} isUnlocked */
function connectionNote(isUnlocked) {
  if (server.link === "offline")
    return note("warn", "No connection.", isUnlocked && " You can go on working, and it will be sent later.");
  if (server.link === "not-a-nurse")
    return note("warn", "This app is for nurses. ", h("a", { href: "/" }, "Go to your own page."));
  if (server.link === "signed-out" && isUnlocked)
    return note(
      "bad",
      h("p", {}, "You are not signed in, so nothing is being sent. Nothing is lost."),
      h("a", { class: "button primary", href: signInAddress() }, "Sign in to send"),
    );
  return undefined;
}

export async function confirmSignOut() {
  const warning = h("p", {}, "They stay on this phone, and nobody sees them until you sign in here again.");
  if ((await ownOutgoing()).length && !(await ask("Some exams are not sent yet", warning, "Sign out anyway")))
    return;
  history.replaceState(null, "", "#/");
  await signOut();
}
