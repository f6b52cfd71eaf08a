// A labelling sprint: one clip after another, each timed from when it first moves.
import { api } from "../shared/api.js";
import { button, byId, fill, h, note, reporting, toast } from "../shared/dom.js";
import { reportIdentifier } from "../shared/identifier.js";
import { bindKeys, showHelp } from "./keyboard.js";
import { forgetAllBut, videoAddress } from "./media.js";
import { modelInWords, selectedClip, showAlone, tables } from "./room.js";

const PATH = `sprints/${location.pathname.split("/")[2]}/turn/`;
const LONGEST_S = 300; // A reader who has walked away must not sink the hourly rates.
/** When the clock last started; undefined until the clip moves, and while an answer is on its way. @type {number | undefined} */
let since;
let spentMs = 0;

byId("viewer").addEventListener("playing", () => selectedClip() && (since ??= performance.now()), true);
document.addEventListener("visibilitychange", () => {
  if (since === undefined) return;
  if (document.hidden) spentMs += performance.now() - since;
  since = performance.now();
});

/** @param {"label" | "skip" | "discard"} outcome @param {object} [label] */
async function give(outcome, label) {
  const [clip, started] = [selectedClip(), since];
  if (!clip) return;
  if (started === undefined) return toast("Wait for the clip to play.");
  const seconds = Math.min((spentMs + performance.now() - started) / 1000, LONGEST_S);
  since = undefined;
  try {
    show(await api("POST", PATH, { clip: clip.id, outcome, seconds, shown: clip.prediction?.id, ...label }));
  } catch (error) {
    since = started;
    toast(/** @type {Error} */ (error).message);
    const turn = await api("GET", PATH);
    if (turn.clips[0]?.id !== clip.id) show(turn);
  }
}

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

/** @param {{sprint: {name: string, view: string}, left: number, clips: Clip[], disputed: string[]}} turn */
function show({ sprint, left, clips, disputed }) {
  const [clip, next] = clips;
  [since, spentMs] = [undefined, 0];
  showAlone(clip);
  forgetAllBut(clips);
  if (next) videoAddress(next).catch(() => {}); // It is then fetched in its turn.
  fill(byId("title"), h("bdi", {}, sprint.name), " ", h("small", {}, `${sprint.view} views · ${left} left`));
  if (!clip)
    return fill(
      byId("panel"),
      h("h2", {}, "Nothing is left for you here"),
      h("a", { href: "/labelling/" }, "All your sprints"),
    );
  fill(
    byId("panel"),
    h("h2", {}, clip.withheld ? "Blind" : modelInWords(clip)),
    disputed.length > 0 && note("warn", `The readers disagree: ${disputed.join(", against ")}.`),
    CHOICES.map(([key, text, act]) =>
      h(
        "button",
        { type: "button", class: "spread", "data-key": key, onclick: reporting(act) },
        text,
        h("kbd", {}, key.toUpperCase()),
      ),
    ),
    h("small", {}, `B-line coverage. ${tables.grade_definition}`),
    button("I can see a name", () => reportIdentifier(clip).then(load), "plain"),
  );
}

async function load() {
  const turn = await api("GET", PATH);
  if (!selectedClip() || turn.clips[0]?.id !== selectedClip()?.id) show(turn);
}

bindKeys(CHOICES.map(([key, text, act]) => [[key], text, act]));
fill(byId("tools"), button("Keys", showHelp));
showAlone();
await reporting(load)();
