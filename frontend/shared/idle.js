// The entry module of every signed-in page but the nurse's. It tells the server when someone is at work,
// and covers the page once their login has ended. It is covered and not left, so that nothing typed is lost.
import { api, ApiError, watchActivity } from "./api.js";
import { embedded, h } from "./dom.js";

const CHECK_MS = 45_000;

const isSameUser = async () => (await api("GET", "me/")).username === embedded("signed-in");

function coverWhenSignedOut() {
  const cover = h(
    "dialog",
    { class: "cover", "aria-label": "Signed out" },
    h(
      "div",
      { class: "stack" },
      h("h2", {}, "You have been signed out"),
      h("p", {}, "Sign in again in a new tab, and come back. This page keeps your work."),
      h("a", { class: "button primary", href: "/login/", target: "_blank" }, "Sign in"),
    ),
  );
  cover.onclose = () => cover.isConnected && cover.showModal();

  async function check() {
    try {
      if (!(await isSameUser())) return location.replace("/");
      cover.close();
      cover.remove();
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 401) || cover.isConnected) return;
      document.body.append(cover);
      cover.showModal();
    }
  }
  setInterval(check, CHECK_MS);
  document.addEventListener("visibilitychange", () => document.hidden || check());
}

/** Back may restore a page just as it was left, so it stays hidden until its login is known to be valid. */
function hideUnderBack() {
  addEventListener("pagehide", () => (document.body.hidden = true));
  addEventListener("pageshow", async ({ persisted }) => {
    if (!persisted) return;
    if (await isSameUser().catch(() => false)) document.body.hidden = false;
    else location.reload();
  });
}

watchActivity();
coverWhenSignedOut();
hideUnderBack();
