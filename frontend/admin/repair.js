// Before and after for one clip: move the outline, add boxes, or confirm that it is anonymous.
import { api, coalesced, request } from "../shared/api.js";
import { button, byId, embedded, fill, note, reporting } from "../shared/dom.js";
import { progress } from "../shared/format.js";
import { listen } from "../shared/live.js";
import { ShapeEditor } from "./shapes.js";

const PATH = `clips/${embedded("clip")}/`;
const after = byId("after", HTMLVideoElement);
const slider = byId("frame", HTMLInputElement);
const automatic = byId("automatic", HTMLInputElement);
/** @type {{clip: Clip, repair: {outline: number[][], boxes: number[][], automatic_boxes: boolean}, has_original: boolean}} */ let state;
/** @type {ShapeEditor} */ let editor;
/** @type {number[]} */ let times = [];
let [loadedRun, isEdited] = ["", false];

function showFrame() {
  const frame = slider.valueAsNumber;
  byId("number", HTMLOutputElement).value = `${frame + 1} of ${times.length}`;
  after.pause();
  after.currentTime = times[frame] + 0.0005;
}
const showOriginal = () => (byId("before", HTMLImageElement).src = `/api/${PATH}original/${slider.value}/`);

function startEditing() {
  const facts = /** @type {Facts} */ (state.clip.facts);
  editor = new ShapeEditor(
    byId("shapes", SVGSVGElement),
    facts.size,
    facts.beam,
    state.repair.boxes,
    () => ((isEdited = true), draw()),
  );
  automatic.checked = state.repair.automatic_boxes;
  isEdited = false;
  draw();
}

async function apply() {
  await api("PUT", `${PATH}repair/`, {
    outline: editor.isOutlineMoved ? editor.outline : state.repair.outline,
    boxes: editor.orderedBoxes(),
    automatic_boxes: automatic.checked,
  });
  await refresh();
}

function draw() {
  const { clip } = state;
  const isBusy = clip.state === "queued" || clip.state === "running";
  fill(
    byId("state"),
    isBusy
      ? note("info", `Being anonymised again. ${progress(clip)}`)
      : clip.failure && note("bad", clip.failure),
    clip.hold ? note("warn", `Held. ${clip.hold}`) : clip.run && note("ok", "This clip is not held."),
  );
  const confirm = button(
    "Confirm: it is anonymous",
    () => api("POST", `${PATH}confirm/`, { run: loadedRun }).then(refresh),
    "primary",
  );
  fill(
    byId("actions"),
    button("Play or pause", () => (after.paused ? after.play() : after.pause())),
    button("Add a box", () => editor.addBox()),
    isEdited &&
      !isBusy && [
        button("Apply and analyse again", apply, "primary"),
        button("Discard changes", startEditing),
      ],
    !isEdited && !isBusy && clip.hold && confirm,
  );
}

const refresh = coalesced(
  reporting(async () => {
    state = await api("GET", `${PATH}repair/`);
    const { run, facts } = state.clip;
    if (run && facts && run !== loadedRun) {
      const [video, timeline] = await Promise.all([
        request("GET", `/api/${PATH}video/`).then((answer) => answer.blob()),
        api("GET", `${PATH}timeline/`),
      ]);
      [loadedRun, times, after.src] = [run, timeline.columns.time_s, URL.createObjectURL(video)];
      Object.assign(byId("editor"), { hidden: false, style: `--shape: ${facts.size[0] / facts.size[1]}` });
      slider.max = String(facts.frames - 1);
      byId("source").textContent = state.has_original
        ? "the original; your viewing is recorded"
        : "the original has expired, so this is the anonymised clip";
      showFrame();
      showOriginal();
      startEditing();
    }
    draw();
  }),
);

automatic.onchange = () => ((isEdited = true), draw());
Object.assign(slider, { oninput: showFrame, onchange: showOriginal });
refresh();
listen(`exams/${embedded("exam")}/`, refresh);
