/** A clip that is open in the viewer. */
interface Scene {
  clip: Clip;
  facts: Facts;
  file: import("./download.js").Download;
  frames: import("./frames.js").Frames;
  /** Why the frame on screen may not be the one that is named, if it may not. */
  whyInexact: string;
}

/** One thing that a screen shows. A screen paints its layers in order, all from one frame. */
interface Layer {
  /** The pen's units are the clip's pixels. */
  paint?(pen: CanvasRenderingContext2D, scene: Scene): void;
  /** For what takes the pointer or the focus. It is laid exactly over the picture. */
  overlay?: SVGElement;
  /** Its buttons, beside Play. */
  controls?(scene: Scene): import("../shared/dom.js").Child;
  /** What its colours mean, under the picture. */
  legend?(scene: Scene): import("../shared/dom.js").Child;
  /** Its part of the caption. */
  note?(scene: Scene): string;
  /** A clip has opened, or its prediction has been revealed. */
  open?(scene: Scene): unknown;
  onFrame?(scene: Scene): unknown;
  /** Nothing of the last clip may stay. */
  close?(): void;
}

/** What a clip's file says of its frames. */
interface ClipIndex {
  config: VideoDecoderConfig;
  /** Each frame's first byte, and then the end of the last. */
  offsets: number[];
  /** Each frame's start on the file's own clock, and then the end of the last. */
  ticks: number[];
  /** Each frame's start, in seconds. */
  times: number[];
  keyFrames: number[];
  /** One of the index's boxes, with its header. */
  copyOf(...path: string[]): Uint8Array;
}

interface Task {
  /** Its name in a prediction's `detail`, and in the route of its heatmaps. */
  name: Model;
  label: string;
  keyFrameLabel: string;
  /** The timeline's column that its clip rule decides on, and that curve's name. */
  curve: { column: string; label: string };
  otherCurves: { column: string; label: string; color: string; dash: string }[];
  /** The column that scales each frame's heatmap, which by itself is only relative. */
  heatColumn?: string;
  hasAnswer(prediction: Prediction): boolean;
}

type Columns = Api<"Timeline">["columns"];
type Heatmaps = Omit<Api<"Heatmaps">, "levels"> & { levels: Uint8Array };
type Outlined = "pleural_line" | "b_lines" | "effusion" | "consolidation" | "rib_shadows" | "organ";
/** For each frame, the polylines of each kind. */
type Outlines = Record<Outlined, number[][][]>[];
/** Each end is x and y, in the clip's pixels. */
type Line = { start: number[]; end: number[] };
/** Part of a picture, and the quarter turns anticlockwise by which it is shown. */
type Area = { x: number; y: number; width: number; height: number; turns: number };
