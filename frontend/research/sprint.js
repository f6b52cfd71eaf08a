// A labelling sprint: one clip after another, each timed from when it first moves.
import { modelInWords } from "../reading/words.js";
import { api } from "../shared/api.js";
import { button, byId, embedded, fill, h, note, reporting, toast } from "../shared/dom.js";
import { reportIdentifier } from "../shared/identifier.js";
import { forgetAllBut, prefetchVideo } from "../viewer/media.js";
import { startClipPage } from "./clip-page.js";

/** @type {Tables} */ const tables = embedded("tables");
const SPRINT = `sprints/${location.pathname.split("/")[2]}/`;
const PATH = `${SPRINT}turn/`;
const LONGEST_S = 300; // A reader who has walked away must not sink the hourly rates.
/** When the clock last started; undefined until the clip moves, and while an answer is on its way. @type {number | undefined} */
let since;
let spentMs = 0;
/** @type {Clip | undefined} */ let current;
/** The answer that can be taken back. @type {Api<"Turn">["last"]} */
let lastRead = null;
/** The halves of an answer so far, in a sprint that also asks about fluid and consolidation. @type {{label?: object, signs?: object}} */
let halves = {};
let asksFindings = false;
/** Settles when the answer on its way has. @type {Promise<unknown>} */
let sending = Promise.resolve();

document.addEventListener("visibilitychange", () => {
  if (since === undefined) return;
  if (document.hidden) spentMs += performance.now() - since;
  since = performance.now();
});

/** If it is refused, as when the clip has been withdrawn, the turn that the server has is shown.
 * @param {string} path @param {object} body @returns {Promise<boolean>} whether it was taken */
async function send(path, body) {
  const started = since;
  since = undefined;
  try {
    show(await api("POST", path, body));
    return true;
  } catch (error) {
    since = started;
    toast(/** @type {Error} */ (error).message);
    await reporting(load)();
    return false;
  }
}

/** @param {"label" | "skip" | "discard"} outcome @param {object} [label] */
function give(outcome, label) {
  const clip = current;
  if (!clip) return;
  if (since === undefined) return toast("Wait for the clip to play.");
  const seconds = Math.min((spentMs + performance.now() - since) / 1000, LONGEST_S);
  sending = send(PATH, { clip: clip.id, outcome, seconds, shown: clip.prediction?.id, ...label });
}

/** They may come in either order, and the second sends both. @param {"label" | "signs"} half @param {string} key @param {object} said */
function answer(half, key, said) {
  if (!asksFindings) return half === "label" && give("label", said);
  if (since === undefined) return current && toast("Wait for the clip to play.");
  halves[half] = said;
  for (const each of document.querySelectorAll(`[data-half=${half}] button`))
    each.setAttribute("aria-pressed", String(each.getAttribute("data-key") === key));
  if (halves.label && halves.signs) give("label", { ...halves.label, ...halves.signs });
}

async function undo() {
  await sending; // A wrong key is often noticed before its answer has arrived.
  if (!lastRead) return toast("Only your last answer can be taken back.");
  const { clip, said } = lastRead;
  lastRead = null;
  if (await send(`${SPRINT}undo/`, { clip })) toast(`Taken back: ${said}.`);
}

/** @param {string} key @param {string} text @param {() => unknown} act */
const keyButton = (key, text, act) =>
  h(
    "button",
    { type: "button", class: "spread", "data-key": key, onclick: reporting(act) },
    text,
    h("kbd", {}, key.toUpperCase()),
  );

/** @typedef {[string, string, () => unknown]} Choice a key, its text and its act */

/** @param {"label" | "signs"} half @param {string} key @param {string} text @param {object} said @returns {Choice} */
const choice = (half, key, text, said) => [key, text, () => answer(half, key, said)];

const LABELS = [
  ...tables.grades.map((text, grade) => choice("label", String(grade), text, { grade })),
  choice("label", "p", "Pleural view", { view: "pleural" }),
];
const SIGNS = [
  choice("signs", "n", "Neither", { effusion: false, consolidation: false }),
  choice("signs", "f", "Fluid only", { effusion: true, consolidation: false }),
  choice("signs", "c", "Consolidation only", { effusion: false, consolidation: true }),
  choice("signs", "t", "Both", { effusion: true, consolidation: true }),
];
/** @type {Choice[]} */
const OTHERS = [
  ["s", "Skip: not this sprint’s view", () => give("skip")],
  ["d", "Discard: of no use", () => give("discard")],
];

/** @param {string} half @param {string} name @param {Choice[]} choices @param {import("../shared/dom.js").Child} [more] */
const group = (half, name, choices, more) =>
  h(
    "div",
    { class: "stack verdicts", role: "group", "aria-label": name, "data-half": half },
    choices.map((each) => keyButton(...each)),
    more,
  );

/** @param {Api<"Turn">} turn */
function show({ sprint, left, clips, disputed, last }) {
  const [clip, next] = clips;
  [since, spentMs, lastRead, halves, asksFindings] = [undefined, 0, last, {}, Boolean(sprint.findings)];
  const undoButton = last && keyButton("u", `Undo: ${last.said}`, undo);
  current = clip;
  viewer.show(clip, clip?.zone);
  viewer.scene?.frames.play(); // If it is the same clip again, its clock must start all the same.
  forgetAllBut(clips);
  if (next) prefetchVideo(next).catch(() => {}); // It is then fetched in its turn.
  fill(
    byId("title"),
    h("bdi", {}, sprint.name),
    " ",
    h("small", {}, `${asksFindings ? "any view" : `${sprint.view} views`} · ${left} left`),
  );
  if (!clip)
    return fill(
      byId("panel"),
      h("h2", {}, "Nothing is left for you here"),
      undoButton,
      h("a", { href: "/labelling/" }, "All your sprints"),
    );
  fill(
    byId("panel"),
    h("h2", {}, clip.withheld ? "Blind" : modelInWords(clip)),
    disputed.length > 0 && note("warn", `The readers disagree: ${disputed.join(", against ")}.`),
    asksFindings && [
      h("h3", {}, "Fluid or consolidation?"),
      group("signs", "Fluid or consolidation", SIGNS),
      h("h3", {}, "And its B-lines?"),
    ],
    group("label", "B-lines", LABELS),
    group(
      "none",
      "No answer",
      asksFindings ? [["s", "Skip: cannot tell", OTHERS[0][2]], OTHERS[1]] : OTHERS,
      undoButton,
    ),
    h("small", {}, `B-line coverage. ${tables.grade_definition}`),
    button("Report a name in the picture", () => reportIdentifier(clip).then(load), "plain"),
  );
}

async function load() {
  const turn = await api("GET", PATH);
  lastRead = turn.last;
  if (!current || turn.clips[0]?.id !== current.id) show(turn);
}

/** @param {Choice} choice @returns {import("../shared/keyboard.js").Binding} */
const binding = (...[key, text, act]) => [[key], text, act];

const viewer = startClipPage([
  ...[...LABELS, ...OTHERS].map(([key, text, act]) => binding(key, text, act)),
  ...SIGNS.map(([key, text, act]) => binding(key, `Fluid and consolidation, if asked: ${text}`, act)),
  [["u", "Ctrl+z"], "Take back your last answer", undo],
]);
viewer.addEventListener("playing", () => (since ??= performance.now()));
await reporting(load)();
// On a phone, the answers and the clip fit on the screen only without the page's header.
if (matchMedia("(max-width: 60rem)").matches) byId("panel").scrollIntoView();
