// Tells the server when someone is at work, and covers the page once their login has ended.
// It is covered and not left, so that nothing typed in it is lost.
import { api } from "./api.js";
import { embedded, h } from "./dom.js";

const cover = h(
  "dialog",
  { class: "cover", "aria-label": "Signed out", onclose: () => isOut && cover.showModal() },
  h(
    "div",
    { class: "stack" },
    h("h2", {}, "You have been signed out"),
    h("p", {}, "Sign in again in a new tab, and come back. This page keeps your work."),
    h("a", { class: "button primary", href: "/login/", target: "_blank" }, "Sign in"),
  ),
);
let isOut = false;

async function check() {
  try {
    if ((await api("GET", "me/")).username !== embedded("signed-in")) return location.replace("/");
    isOut = false;
    cover.close();
    cover.remove();
  } catch (error) {
    if (/** @type {any} */ (error).status !== 401 || isOut) return;
    isOut = true;
    document.body.append(cover);
    cover.showModal();
  }
}

setInterval(check, 45_000);
document.addEventListener("visibilitychange", () => document.hidden || check());
// Back may restore a page just as it was left, so it stays hidden until its login is known to stand.
addEventListener("pagehide", () => (document.body.hidden = true));
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  api("GET", "me/").then(
    ({ username }) =>
      username === embedded("signed-in") ? (document.body.hidden = false) : location.reload(),
    () => location.reload(),
  );
});
