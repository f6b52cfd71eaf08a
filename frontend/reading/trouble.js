import { byId, h, note, redraw } from "../shared/dom.js";

/** Why the exam could not be fetched, or nothing once it has been. @param {import("../shared/api.js").ApiError} [error] */
export function drawTrouble(error) {
  const signIn =
    error?.status === 401 &&
    h("a", { href: "/login/", target: "_blank" }, " Open sign-in in a new tab; this page keeps your work.");
  redraw(byId("trouble"), error && note("bad", error.message, signIn));
}
