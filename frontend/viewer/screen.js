// A stack of layers under one zoom and pan, with its caption. That stands clear of the picture, where it
// could hide the pleura or a name.
import { h } from "../shared/dom.js";
import { onDrag } from "./dragging.js";
import { shownSize } from "./framing.js";

export class Screen {
  #canvas = h("canvas", { role: "img", "aria-label": "The clip" });
  #caption = h("p", { class: "caption" });
  picture = h("div", { class: "picture" }, this.#canvas);
  element = h("div", { class: "screen" }, this.#caption, this.picture);
  #framing;
  #look;

  /** @param {Layer[]} layers @param {(facts: Facts) => Area} framing @param {import("./look.js").Look} look */
  constructor(layers, framing, look) {
    this.layers = layers;
    this.#framing = framing;
    this.#look = look;
    this.picture.append(...layers.flatMap((layer) => layer.overlay ?? []));
    this.picture.onwheel = (event) => {
      event.preventDefault();
      look.adjust("zoom", -Math.sign(event.deltaY));
    };
    onDrag(this.#canvas, ({ movementX, movementY }) =>
      look.set({ panX: look.values.panX + movementX, panY: look.values.panY + movementY }),
    );
  }

  /** @param {Scene | undefined} scene @param {string[]} caption */
  paint(scene, caption) {
    const notes = scene ? this.layers.map((layer) => layer.note?.(scene)) : [];
    const isTurned = scene && this.#framing(scene.facts).turns > 0;
    this.#caption.textContent = [...caption, isTurned && "turned upright", ...notes]
      .filter(Boolean)
      .join(" · ");
    this.element.classList.toggle("blank", !scene);
    if (!scene) return;

    const canvas = this.#canvas;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const { zoom, panX, panY, brightness, contrast } = this.#look.values;
    const area = this.#framing(scene.facts);
    const [across, down] = shownSize(area);
    const toCanvas = new DOMMatrix()
      .translate(width / 2 + panX * devicePixelRatio, height / 2 + panY * devicePixelRatio)
      .rotate(-90 * area.turns)
      .scale(zoom * Math.min(width / across, height / down))
      .translate(-area.x - area.width / 2, -area.y - area.height / 2);

    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
    pen.fillRect(0, 0, width, height);
    for (const layer of this.layers) {
      pen.save();
      pen.setTransform(toCanvas);
      layer.paint?.(pen, scene);
      pen.restore();
      if (layer.overlay) place(layer.overlay, toCanvas, scene.facts);
    }
    const isPlain = brightness === 1 && contrast === 1;
    canvas.style.filter = isPlain ? "" : `brightness(${brightness}) contrast(${contrast})`;
  }
}

/** @param {SVGElement} overlay @param {DOMMatrix} toCanvas @param {Facts} facts */
function place(overlay, { a, b, e, f }, { size: [width, height] }) {
  const scale = Math.hypot(a, b);
  const inDevicePixels = { left: e, top: f, width: scale * width, height: scale * height };
  for (const [name, value] of Object.entries(inDevicePixels))
    overlay.style.setProperty(name, `${value / devicePixelRatio}px`);
  overlay.style.rotate = `${Math.atan2(b, a)}rad`;
}
