// The entry module of the nurse's app: routes between its screens, and keeps them in step with the server and the outbox.
import { watchActivity } from "../shared/api.js";
import { button, byId, fill, note, reporting } from "../shared/dom.js";
import { calmly, listen } from "../shared/live.js";
import { noteActivity } from "./accounts.js";
import { confirmSignOut, drawHeader } from "./header.js";
import { homeScreen } from "./home.js";
import { lockScreen, signInAddress } from "./lock.js";
import { readUnsentAnswers, urgentBanner } from "./notices.js";
import { LAST_EDIT } from "./outbox.js";
import { homeLink, page } from "./parts.js";
import { sendAll } from "./sender.js";
import { changes, nurse, ownLists, refresh, server } from "./session.js";
import { loadRoster } from "./store.js";

/** @typedef {import("./parts.js").Screen} Screen */
/** @type {Record<string, (...parts: string[]) => Screen | Promise<Screen>>} */
const SCREENS = {
  // The app opens without these. The service worker keeps them too, so they need no signal.
  draft: async (id, ...aim) => (await import("./draft.js").catch(notLoaded)).draftScreen(id, ...aim),
  start: async (id) => (await import("./draft.js").catch(notLoaded)).startScreen(id),
  correct: async (id) => (await import("./correct.js").catch(notLoaded)).correctionScreen(id),
  patient: async (id) => (await import("./patient.js").catch(notLoaded)).patientScreen(id),
  exam: async (id) => (await import("./exam.js").catch(notLoaded)).examScreen(id),
  log: async () => (await import("./log.js").catch(notLoaded)).logScreen(),
};
const FIRST_ANSWER_MS = 2500;
const drawUrgent = urgentBanner(byId("urgent"));
/** @type {Screen | undefined} */ let screen;
/** Whose data is on screen: 0 while locked, and undefined before the first screen. @type {number | undefined} */
let shownTo;
let routes = 0;

/** A browser does not try a module twice, and after an update it may not fit those that are loaded. @returns {never} */
function notLoaded() {
  throw new Error("This screen could not be loaded. Nothing is lost: try again when you have a signal.");
}

async function route() {
  const thisRoute = ++routes;
  const [, name, ...parts] = location.hash.split("/");
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  /** @type {Screen} */ let next;
  try {
    next = await (nurse() ? (SCREENS[name] ?? homeScreen)(...parts) : lockScreen());
  } catch (error) {
    const why = note("warn", /** @type {Error} */ (error).message);
    next = {
      element: page(
        "Not available",
        why,
        homeLink(),
        button("Try again", () => location.reload()),
      ),
    };
  }
  if (thisRoute !== routes) return;
  screen = next;
  fill(byId("screen"), screen.element);
  scrollTo(0, 0);
  screen.element.querySelector("h1")?.focus({ preventScroll: true });
}

function clearScreen() {
  screen = undefined;
  fill(byId("screen"));
}

function onServer() {
  const user = nurse()?.user ?? 0;
  drawHeader();
  drawUrgent();
  if (!user && server.link === "signed-out" && !server.roster && location.hash !== "#/locked") {
    clearScreen();
    return location.replace(signInAddress());
  }
  if (user === shownTo) return screen?.onServer?.();
  // The address of one nurse's form means nothing to the next, but she herself returns to it.
  if (user && (sessionStorage.user ?? String(user)) !== String(user)) history.replaceState(null, "", "#/");
  if (user) sessionStorage.user = user;
  shownTo = user;
  clearScreen();
  return route();
}

async function onOutbox() {
  await readUnsentAnswers();
  drawUrgent();
  return screen?.onOutbox?.();
}

/** A local session also ends with time, or in another tab. */
function watchLocalSession() {
  const check = () => {
    if (shownTo === undefined || shownTo === (nurse()?.user ?? 0)) return;
    onServer();
    refresh();
  };
  for (const kind of ["pointerdown", "keydown", "input"])
    addEventListener(kind, () => (noteActivity(), check()), { capture: true, passive: true });
  addEventListener("storage", check);
  document.addEventListener("visibilitychange", check);
  setInterval(check, 5000);
  // Back may restore the page just as it was left, so it is left empty.
  addEventListener("pagehide", () => (document.body.hidden = true));
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}

function followServer() {
  const wake = () => refresh().then(sendAll);
  addEventListener("online", wake);
  document.addEventListener("visibilitychange", () => document.hidden || wake());
  wake();
  /** @param {string} exam */
  function isHers(exam) {
    const { exams, notices, due, messages } = ownLists();
    return (
      location.hash.includes(exam) ||
      exams.some(({ id }) => id === exam) ||
      due.some((each) => each.last_exam?.id === exam) ||
      [...notices, ...messages].some((each) => each.exam === exam)
    );
  }
  // Her signal is for uploads, so colleagues' exams cause no fetch. The timer catches what that misses.
  const refreshCalmly = calmly(refresh, 1000);
  listen("updates/", (news) => (!news || isHers(news.exam)) && refreshCalmly());
  setInterval(() => document.hidden || wake(), 60_000);
}

if (isSecureContext) {
  watchActivity();
  byId("sign-out").onclick = reporting(confirmSignOut);
  server.roster = await loadRoster();
  await readUnsentAnswers();
  changes.addEventListener("server", onServer);
  changes.addEventListener("outbox", onOutbox);
  addEventListener("storage", ({ key, newValue }) => {
    if (key !== LAST_EDIT) return;
    if (screen?.editsExam && newValue?.startsWith(screen.editsExam)) route();
    else onOutbox();
  });
  addEventListener("hashchange", () => shownTo === undefined || route());
  watchLocalSession();
  followServer();
  // Nothing is shown before the server has had a moment to say that her login has ended.
  setTimeout(() => shownTo === undefined && onServer(), FIRST_ANSWER_MS);
  navigator.storage?.persist?.();
  navigator.serviceWorker?.register("/visit/service-worker.js", { scope: "/" });
} else {
  const advice = "This app needs an https:// address to keep exams safe on the phone. Ask your admin for it.";
  fill(byId("screen"), page("Visits", note("bad", advice)));
}
