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

async function undo() {
  await sending; // A wrong key is often noticed before its answer has arrived.
  if (!lastRead) return toast("Only your last answer can be taken back.");
  const { clip, said: answer } = lastRead;
  lastRead = null;
  if (await send(`${SPRINT}undo/`, { clip })) toast(`Taken back: ${answer}.`);
}

/** @param {string} key @param {string} text @param {() => unknown} act */
const keyButton = (key, text, act) =>
  h(
    "button",
    { type: "button", class: "spread", "data-key": key, onclick: reporting(act) },
    text,
    h("kbd", {}, key.toUpperCase()),
  );

/** @type {[string, string, () => unknown][]} */
const CHOICES = [
  ...tables.grades.map(
    (text, grade) =>
      /** @type {[string, string, () => unknown]} */ ([String(grade), text, () => give("label", { grade })]),
  ),
  ["p", "Pleural view", () => give("label", { view: "pleural" })],
  ["s", "Skip: not this sprint’s view", () => give("skip")],
  ["d", "Discard: of no use", () => give("discard")],
];

/** @param {Api<"Turn">} turn */
function show({ sprint, left, clips, disputed, last }) {
  const [clip, next] = clips;
  [since, spentMs, lastRead] = [undefined, 0, last];
  const undoButton = last && keyButton("u", `Undo: ${last.said}`, undo);
  current = clip;
  viewer.show(clip, clip?.zone);
  viewer.scene?.frames.play(); // If it is the same clip again, its clock must start all the same.
  forgetAllBut(clips);
  if (next) prefetchVideo(next).catch(() => {}); // It is then fetched in its turn.
  fill(byId("title"), h("bdi", {}, sprint.name), " ", h("small", {}, `${sprint.view} views · ${left} left`));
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
    h(
      "div",
      { class: "stack verdicts" },
      CHOICES.map((choice) => keyButton(...choice)),
      undoButton,
    ),
    h("small", {}, `B-line coverage. ${tables.grade_definition}`),
    button("I can see a name", () => reportIdentifier(clip).then(load), "plain"),
  );
}

async function load() {
  const turn = await api("GET", PATH);
  lastRead = turn.last;
  if (!current || turn.clips[0]?.id !== current.id) show(turn);
}

const viewer = startClipPage([
  ...CHOICES.map(
    ([key, text, act]) => /** @type {import("../shared/keyboard.js").Binding} */ ([[key], text, act]),
  ),
  [["u", "Ctrl+z"], "Take back your last answer", undo],
]);
viewer.addEventListener("playing", () => (since ??= performance.now()));
await reporting(load)();
