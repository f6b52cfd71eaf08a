// A drawing of where the probe goes for each zone. Each is drawn for the patient's right, and mirrored for the left.
import { h } from "../shared/dom.js";

const WIDTH = 240;
/** The outer half of a trunk, from the neck down the arm and the flank. */
const HALF = "M120 4H104V18C98 28 78 32 58 38C40 43 34 58 31 80L22 168H44L56 96C60 120 66 150 64 196H120";
const BOTH = `matrix(-1 0 0 1 ${WIDTH} 0)`;

/** @param {string} path a rib @param {number[]} drops how far below it each one lies */
const ribs = (path, drops) => drops.map((drop) => ({ d: path, transform: `translate(0 ${drop})` }));

/**
 * @typedef {object} View
 * @property {string} name @property {string} body @property {boolean} isHalf so is drawn twice
 * @property {{d: string, transform?: string}[]} bones @property {[string, string]} edges what lies at each side
 */
/** @type {Record<string, View>} */
const VIEWS = {
  front: {
    name: "From the front",
    body: HALF,
    isHalf: true,
    bones: [
      { d: "M114 44Q92 36 62 44M116 46V130M116 130Q102 158 68 170M78 104a2 2 0 1 0 .1 0" },
      ...ribs("M114 56Q90 62 70 52", [0, 16, 32, 48, 64]),
    ],
    edges: ["Patient’s right", "Patient’s left"],
  },
  side: {
    name: "From the side, arm raised",
    body: "M74 4L92 48C76 66 72 90 76 120C78 150 86 172 84 196H160C158 170 168 140 170 108C172 80 160 58 144 46V38C152 38 156 35 156 30L161 26L156 18C156 -2 120 -2 120 18C120 27 124 31 123 40L102 4",
    isHalf: false,
    bones: [{ d: "M104 50Q120 62 138 50" }, ...ribs("M84 66Q116 90 158 88", [0, 16, 32, 48, 64, 80])],
    edges: ["Back", "Front"],
  },
  back: {
    name: "From behind",
    body: HALF,
    isHalf: true,
    bones: [{ d: "M120 22V196M64 52L92 50L86 106Z" }, ...ribs("M116 104Q90 108 68 122", [0, 15, 30, 45])],
    edges: ["Patient’s right", "Patient’s left"],
  },
};

const BASE =
  "Low on the side, level with the tip of the breastbone and towards the back. Show the diaphragm.";
/** By the zone's name less its side. @type {Record<string, [view: string, x: number, y: number, words: string]>} */
const PLACES = {
  "upper anterior": [
    "front",
    88,
    66,
    "Below the middle of the collarbone, in the second or third rib space.",
  ],
  "lower anterior": [
    "front",
    88,
    100,
    "Straight below the middle of the collarbone, in about the fourth rib space. If the heart is in view, move outwards.",
  ],
  "upper lateral": ["side", 121, 88, "Just below the armpit, midway between front and back."],
  "basal lateral": ["side", 108, 142, BASE],
  "lower lateral": ["side", 108, 142, BASE],
  "upper posterior": ["back", 105, 74, "Between the spine and the shoulder blade."],
  "lower posterior": [
    "back",
    90,
    140,
    "Below the tip of the shoulder blade. Move down until the diaphragm shows.",
  ],
  "upper BLUE": [
    "front",
    90,
    66,
    "Lay a hand under the collarbone, with its fingertips at the midline. Scan at the root of its middle and ring fingers.",
  ],
  "lower BLUE": [
    "front",
    74,
    106,
    "Lay your other hand just below the first, thumbs overlapping. Scan in the middle of its palm.",
  ],
  PLAPS: [
    "side",
    88,
    128,
    "From the lower BLUE point, go straight round the side, as far to the back as you can reach.",
  ],
};

/** @param {string} tag @param {Record<string, string | number | undefined>} attributes @param {...(Node | string)} children */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {Zone} zone */
export function probeFigure(zone) {
  const [name, x, y, words] = PLACES[zone.name.replace(/^\w+ /, "")];
  const view = VIEWS[name];
  /** @param {string} [transform] */
  const trunk = (transform) =>
    svg(
      "g",
      {
        transform,
        fill: "none",
        stroke: "var(--edge)",
        "stroke-linejoin": "round",
        "stroke-linecap": "round",
      },
      svg("path", { d: view.body, fill: "var(--page)", "stroke-width": 1.5 }),
      ...view.bones.map((bone) => svg("path", { ...bone, opacity: 0.6 })),
    );
  const probe = svg(
    "g",
    { transform: `translate(${x} ${y})` },
    svg("circle", { r: 19, fill: "var(--accent)", opacity: 0.18 }),
    svg("rect", { x: -5, y: -13, width: 10, height: 26, rx: 4, fill: "var(--accent)" }),
    svg("circle", { cy: -8, r: 2.5, fill: "var(--on-accent)" }),
  );
  // From behind, the patient's right is on the viewer's right.
  const isMirrored = (zone.side === "L") !== (name === "back");
  const isTurned = view.isHalf ? name === "back" : isMirrored;
  const edges = isTurned ? view.edges.toReversed() : view.edges;
  const drawing = svg(
    "svg",
    {
      viewBox: `0 0 ${WIDTH} 214`,
      role: "img",
      "aria-label": `${view.name}: the probe on ${zone.code}`,
    },
    svg(
      "g",
      { transform: isMirrored ? BOTH : undefined },
      trunk(),
      ...(view.isHalf ? [trunk(BOTH)] : []),
      probe,
    ),
    ...edges.map((text, index) =>
      svg(
        "text",
        { x: 80 + 80 * index, y: 210, "text-anchor": "middle", "font-size": 10.5, fill: "var(--quiet)" },
        text,
      ),
    ),
  );
  const caption = h(
    "figcaption",
    {},
    h("strong", {}, `${zone.code} ${zone.name}. `),
    words,
    h("br"),
    h("small", {}, `${view.name}. Hold the probe across two ribs, with its marker towards the head.`),
  );
  return h("figure", { class: "probe" }, drawing, caption);
}
