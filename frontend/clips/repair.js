// Before and after for one clip: move the outline, add boxes, or confirm that it is anonymous.
import { api, coalesced } from "../shared/api.js";
import { button, byId, embedded, h, note, redraw, reporting } from "../shared/dom.js";
import { identity, progress, when } from "../shared/format.js";
import { listen } from "../shared/live.js";
import { guardAgainstSlips } from "../shared/slips.js";
import { ClipViewer } from "../viewer/clip-viewer.js";
import { defineViewerElements } from "../viewer/elements.js";
import { wholePicture } from "../viewer/framing.js";
import { OriginalLayer } from "../viewer/layers/original.js";
import { PictureLayer } from "../viewer/layers/picture.js";
import { ShapesLayer } from "./shapes.js";

defineViewerElements();
const PATH = `clips/${embedded("clip")}/`;
const viewer = byId("viewer", ClipViewer);
const automatic = byId("automatic", HTMLInputElement);
const shapes = new ShapesLayer(noteEdit);
/** @type {Api<"RepairState">} */ let state;
let isEdited = false;
let isUnsent = false;

function noteEdit() {
  isEdited = isUnsent = true;
  draw();
}

function startEditing() {
  const { size, beam } = /** @type {Facts} */ (state.clip.facts);
  shapes.edit(size, beam, state.repair.boxes);
  automatic.checked = state.repair.automatic_boxes;
  isEdited = isUnsent = false;
  draw();
}

async function apply() {
  await api("PUT", `${PATH}repair/`, {
    outline: shapes.isOutlineMoved ? shapes.outline : state.repair.outline,
    boxes: shapes.orderedBoxes(),
    automatic_boxes: automatic.checked,
  });
  isUnsent = false;
  await refresh();
}

/** It names the run on screen, so that nothing unseen is confirmed. */
const confirm = () => api("POST", `${PATH}confirm/`, { run: viewer.scene?.clip.run }).then(refresh);

function draw() {
  const { clip } = state;
  const isBusy = clip.state === "queued" || clip.state === "running";
  redraw(
    byId("state"),
    isBusy
      ? note("info", `Being anonymised again. ${progress(clip)}`)
      : clip.failure && note("bad", clip.failure),
    clip.hold ? note("warn", `Held. ${clip.hold}`) : clip.run && note("ok", "This clip is not held."),
  );
  const acts = isEdited
    ? [button("Apply and analyse again", apply, "primary"), button("Discard changes", startEditing)]
    : clip.hold && button("Confirm: it is anonymous", confirm, "primary");
  redraw(byId("actions"), viewer.scene && [button("Add a box", () => shapes.addBox()), !isBusy && acts]);
}

/** So that the checker knows which name to look for. It follows an exam that is moved. */
async function namePatient() {
  /** @type {ExamWithClips} */ const { exam } = await api("GET", `exams/${embedded("exam")}/`);
  const [line, name] = [byId("patient"), identity(exam.patient)];
  redraw(
    line,
    line.dataset.hasPage ? h("a", { href: `/patients/${exam.patient.id}/` }, name) : name,
    h("small", {}, ` · ${state.clip.zone || "No zone"}, scanned ${when(exam.scanned_at)}`),
  );
}

const refresh = coalesced(
  reporting(async () => {
    state = await api("GET", `${PATH}repair/`);
    byId("editor").hidden = !state.clip.run;
    viewer.show(state.clip);
    draw();
    await namePatient();
  }),
);

viewer.addScreen([new OriginalLayer(viewer), shapes], { name: "Before", framing: wholePicture });
viewer.addScreen([new PictureLayer()], { name: "After, as others get it", framing: wholePicture });
viewer.addEventListener("open", () => {
  viewer.pause();
  // A new model's run over earlier clips also opens the clip anew.
  if (isUnsent) draw();
  else startEditing();
});
automatic.onchange = noteEdit;
guardAgainstSlips();
refresh();
listen(`exams/${embedded("exam")}/`, refresh);
