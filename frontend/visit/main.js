// The nurse's app: routes between its screens, and keeps them in step with the server and the outbox.
import { ask, byId, fill, h, note, reporting } from "../shared/dom.js";
import { calmly, listen } from "../shared/live.js";
import { draftScreen } from "./draft.js";
import { examScreen } from "./exam.js";
import { homeScreen } from "./home.js";
import { sendAll } from "./outbox.js";
import { patientScreen } from "./patient.js";
import { changes, ownOutgoing, refresh, session, signOut } from "./session.js";
import { loadRoster } from "./store.js";

/** @typedef {import("./parts.js").Screen} Screen */
/** @type {Record<string, (...parts: string[]) => Screen | Promise<Screen>>} */
const SCREENS = { draft: draftScreen, exam: examScreen, patient: patientScreen };
const SIGN_IN = "/login/?next=/visit/";
/** @type {Screen | undefined} */ let screen;

async function route() {
  const hash = location.hash;
  const [, name, ...parts] = hash.split("/");
  /** @type {Screen} */ let next;
  try {
    next = await (SCREENS[name] ?? homeScreen)(...parts);
  } catch (error) {
    const home = h("a", { class: "button", href: "#/" }, "Home");
    next = {
      element: h(
        "div",
        { class: "stack" },
        h("h1", {}, "Not available"),
        note("warn", /** @type {Error} */ (error).message),
        home,
      ),
    };
  }
  if (hash !== location.hash) return;
  fill(byId("screen"), (screen = next).element);
  scrollTo(0, 0);
  screen.element.querySelector("h1")?.focus({ preventScroll: true });
}

/** @param {string} exam */
const isHers = (exam) => location.hash.includes(exam) || session.home?.exams.some(({ id }) => id === exam);

let user = 0;
function onServer() {
  if (session.link === "signed-out" && !session.roster) return location.replace(SIGN_IN);
  const notes = {
    offline: note(
      "warn",
      session.roster
        ? "No connection. You can go on working, and it will be sent later."
        : "No connection. Sign in when you have one.",
    ),
    "signed-out": note(
      "bad",
      h("p", {}, "Your login has run out. Nothing is lost."),
      h("a", { class: "button primary", href: SIGN_IN }, "Sign in to send"),
    ),
    "not-a-nurse": note("warn", "This app is for nurses. ", h("a", { href: "/" }, "Go to your own page.")),
  };
  const banner = byId("connection");
  if (banner.dataset.link !== session.link)
    fill(banner, notes[/** @type {keyof typeof notes} */ (session.link)]);
  banner.dataset.link = session.link;
  // What is on screen belongs to whoever was signed in when it was drawn.
  if (user !== (user = session.roster?.user ?? 0)) return route();
  return screen?.onServer?.();
}

byId("sign-out").onclick = reporting(async () => {
  const warning = h("p", {}, "They stay on this phone, and nobody sees them until you sign in here again.");
  if ((await ownOutgoing()).length && !(await ask("Some exams are not sent yet", warning, "Sign out anyway")))
    return;
  location.hash = "#/";
  await signOut();
});

if (isSecureContext) {
  session.roster = await loadRoster();
  user = session.roster?.user ?? 0;
  changes.addEventListener("server", onServer);
  changes.addEventListener("outbox", () => screen?.onOutbox?.());
  addEventListener("hashchange", route);
  const wake = () => refresh().then(sendAll);
  addEventListener("online", wake);
  document.addEventListener("visibilitychange", () => document.hidden || wake());
  wake();
  route();
  // Her signal is for uploads, so colleagues' exams cause no fetch. The timer catches what that misses.
  const refreshCalmly = calmly(refresh, 1000);
  listen("updates/", (news) => (!news || isHers(news.exam)) && refreshCalmly());
  setInterval(() => document.hidden || refresh(), 60_000);
  navigator.storage.persist?.();
  navigator.serviceWorker?.register("/visit/service-worker.js");
} else {
  fill(
    byId("screen"),
    h("h1", {}, "Visits"),
    note("bad", "This app needs an https:// address to keep exams safe on the phone. Ask your admin for it."),
  );
}
