// The large view: opens the selected clip, and wires its controls to the player.
import { button, byId, field, fill, h, redraw, reporting } from "../shared/dom.js";
import { drawCurves } from "./curves.js";
import { enableDragging } from "./dragging.js";
import { earlierTile, loop } from "./loop.js";
import { heatmapsOf, notePlayed, timelineOf, videoFile } from "./media.js";
import { Pictures } from "./pictures.js";
import { PLAIN_LOOK, Player } from "./player.js";
import { drawRanges } from "./ranges.js";
import { earlierClip, onChange, room, selectedClip, update, zoneName } from "./room.js";
import { canUncover, followOriginal, toggleUncovered } from "./uncover.js";

/** @type {Record<string, [label: string, least: number, most: number, step: number]>} */
const SLIDERS = {
  speed: ["Speed", 0.25, 2, 0.25],
  zoom: ["Zoom", 0.5, 5, 0.25],
  brightness: ["Brightness", 0.5, 3, 0.1],
  contrast: ["Contrast", 0.5, 2, 0.1],
  opacity: ["Heatmap opacity", 0.1, 1, 0.05],
};
export const viewer = {
  /** @type {Player | undefined} */ player: undefined,
  /** @type {Model} */ model: "b_lines",
  heatmap: false,
};
let [opened, overlaid, besideRun] = ["", "", ""];
/** @type {ReturnType<typeof loop> | undefined} */ let beside;
/** @type {() => unknown} */ let showOriginal = () => {};

/** An original comes one frame at a time, so playing covers it again. */
export function playOrPause() {
  if (room.uncovered) update({ uncovered: "" });
  viewer.player?.toggle();
}

/** @param {keyof typeof PLAIN_LOOK} name @param {number} steps */
export function adjust(name, steps) {
  const { player } = viewer;
  if (!player) return;
  const [, least, most, step] = SLIDERS[name] ?? ["", -Infinity, Infinity, 40];
  player.look[name] = Math.min(
    Math.max(Math.round((player.look[name] + steps * step) * 100) / 100, least),
    most,
  );
  showLook(player);
}

export function resetLook() {
  if (viewer.player) showLook(Object.assign(viewer.player, { look: { ...PLAIN_LOOK } }));
}
export const toggleHeatmap = () => ((viewer.heatmap = !viewer.heatmap), update());
export const switchModel = () => ((viewer.model = viewer.model === "view" ? "b_lines" : "view"), update());
export function showKeyFrame() {
  const verdict = selectedClip()?.prediction?.detail[viewer.model];
  if (verdict) viewer.player?.frames.seek(verdict.key_frame);
}

/** @param {string} name */
const slider = (name) => byId(name, HTMLInputElement);

/** @param {Player} player */
function showLook(player) {
  for (const name of Object.keys(SLIDERS))
    slider(name).valueAsNumber = player.look[/** @type {"zoom"} */ (name)];
  player.paint();
  showFrame();
}

const playLabel = () => (viewer.player?.frames.isPlaying ? "Pause" : "Play");

function showFrame() {
  const [{ player }, clip] = [viewer, selectedClip()];
  if (!player || !clip) return;
  const { frames, facts, look } = player;
  const { shown: frame, times } = frames;
  const middle = (times[frame] + frames.endOf(frame)) / 2;
  Object.assign(byId("marker").style, { left: `${(100 * middle) / frames.duration}%` });
  byId("marker").dataset.frame = slider("frame").value = String(frame);
  const place = facts.still ? "still picture" : `frame ${frame + 1} of ${times.length}`;
  const original =
    player.original?.frame === frame ? "the original; your viewing is recorded" : "fetching the original…";
  const notes = [
    facts.timing_assumed && "speed assumed",
    look.speed !== 1 && `speed ×${look.speed}`,
    room.uncovered && original,
  ].filter(Boolean);
  byId("caption").textContent = [
    room.reading.exam ? `${clip.zone} ${zoneName(clip.zone)}` : clip.zone || "Clip",
    place,
    ...notes,
  ].join(" · ");
  if (document.getElementById("play")?.textContent !== playLabel()) drawTransport(clip);
}

/** @param {Clip | undefined} clip */
async function open(clip) {
  const run = (opened = clip?.run ?? "");
  const { brightness, contrast, opacity, speed } = viewer.player?.look ?? PLAIN_LOOK;
  viewer.player?.frames.dispose();
  viewer.player = undefined;
  byId("picture", HTMLCanvasElement).width = 0; // The last clip must never show under this one's name.
  byId("caption").textContent = "Loading…";
  overlaid = "";
  if (!clip) return;
  viewer.model =
    clip.prediction && clip.prediction.grade === null && clip.prediction.view ? "view" : "b_lines";
  const loading = Promise.all([videoFile(clip).then(Pictures.open), timelineOf(clip)]);
  const [pictures, columns] = await loading.catch((error) => {
    if (opened === run) byId("caption").textContent = `This clip could not be fetched. ${error.message}`;
    throw error;
  });
  if (opened !== run || viewer.player) return;
  const player = new Player(
    byId("picture", HTMLCanvasElement),
    /** @type {Facts} */ (clip.facts),
    pictures,
    columns.time_s,
  );
  showOriginal = followOriginal(player, clip, () => showLook(player));
  player.frames.addEventListener("change", () => {
    showFrame();
    showOriginal();
    notePlayed(clip, player.frames.playedS);
  });
  player.frames.addEventListener("error", () => {
    byId("caption").textContent = "This browser cannot play the clip.";
  });
  Object.assign(player.look, { brightness, contrast, opacity, speed });
  slider("frame").max = String(columns.time_s.length - 1);
  viewer.player = player;
  player.frames.play();
  showLook(player);
  update();
}

/** @param {Clip} clip @param {Player} player */
async function overlay(clip, player) {
  const { model, heatmap } = viewer;
  const verdict = clip.prediction?.abstained ? undefined : clip.prediction?.detail[model];
  const wanted = [clip.run, model, heatmap, Boolean(verdict)].join();
  if (wanted === overlaid) return;
  overlaid = wanted;
  player.heat = undefined;
  player.paint();
  const curves = byId("curves");
  curves.classList.toggle("drawn", Boolean(verdict));
  curves.hidden = byId("legend").hidden = !verdict;
  slider("opacity").parentElement?.toggleAttribute("hidden", !verdict);
  if (!verdict) return;
  const [columns, maps] = await Promise.all([timelineOf(clip), heatmap && heatmapsOf(clip, model)]);
  if (overlaid !== wanted) return;
  if (maps) player.heat = { ...maps, strengths: model === "b_lines" ? columns.b_lines : undefined };
  player.paint();
  await drawCurves(curves, columns, model, verdict, player.frames.duration);
}

/** @param {Clip} clip */
function drawTransport(clip) {
  /** @param {string} label @param {boolean} pressed @param {() => void} act */
  const toggle = (label, pressed, act) =>
    h("button", { type: "button", "data-key": label, "aria-pressed": pressed, onclick: act }, label);
  const explained = clip.prediction && !clip.prediction.abstained;
  redraw(
    byId("transport"),
    room.reading.exam && button("‹ All zones", () => update({ large: false })),
    h("button", { type: "button", id: "play", "data-key": "play", onclick: playOrPause }, playLabel()),
    button("‹ Frame", () => viewer.player?.step(-1)),
    button("Frame ›", () => viewer.player?.step(1)),
    explained && [
      button(viewer.model === "view" ? "Key frame" : "Worst frame", showKeyFrame),
      toggle("Heatmap", viewer.heatmap, toggleHeatmap),
      toggle("B-line model", viewer.model === "b_lines", () => viewer.model === "b_lines" || switchModel()),
      toggle("View model", viewer.model === "view", () => viewer.model === "view" || switchModel()),
    ],
    canUncover(clip) && toggle("Look under the boxes", Boolean(room.uncovered), toggleUncovered),
    button("Reset picture", resetLook),
    explained &&
      viewer.model === "b_lines" &&
      clip.prediction?.grade === null &&
      h("small", {}, "The B-line model does not apply to this clip."),
  );
}

/** @param {Clip | undefined} clip */
function drawBeside(clip) {
  const earlier = clip && room.compare ? earlierClip(clip.zone) : undefined;
  byId("beside").hidden = !(clip && room.compare);
  const wanted = `${earlier?.run} ${room.compare}`;
  if (wanted === besideRun) return;
  besideRun = wanted;
  beside?.dispose();
  beside = earlier && loop(earlier);
  fill(byId("beside"), earlierTile(earlier, beside?.element));
}

onChange(
  reporting(async () => {
    const clip = room.large && selectedClip()?.run ? selectedClip() : undefined;
    byId("viewer").hidden = !clip;
    drawBeside(clip);
    if ((clip?.run ?? "") !== opened)
      return open(clip).catch((error) => ((opened = ""), Promise.reject(error)));
    if (!clip || !viewer.player) return;
    drawTransport(clip);
    if (room.reading.exam) drawRanges(clip, viewer.player.frames);
    if (room.uncovered && !canUncover(clip)) return update({ uncovered: "" });
    showOriginal();
    await overlay(clip, viewer.player);
  }),
);

enableDragging(() => viewer.player);
byId("picture").onwheel = (/** @type {WheelEvent} */ event) => (
  event.preventDefault(),
  adjust("zoom", -Math.sign(event.deltaY))
);
byId("frame").oninput = () => viewer.player?.frames.seek(slider("frame").valueAsNumber);
fill(
  byId("adjust"),
  Object.entries(SLIDERS).map(([name, [label, min, max, step]]) =>
    field(label, h("input", { type: "range", id: name, name, min, max, step })),
  ),
);
byId("adjust").oninput = ({ target }) => {
  if (!viewer.player || !(target instanceof HTMLInputElement)) return;
  Object.assign(viewer.player.look, { [target.name]: target.valueAsNumber });
  showLook(viewer.player);
};
new ResizeObserver(() => viewer.player?.paint()).observe(byId("picture"));
