// How the reader has set the picture, and the sliders that set it.
import { button, field, h } from "../shared/dom.js";

const PLAIN = { zoom: 1, panX: 0, panY: 0, brightness: 1, contrast: 1, opacity: 0.55, speed: 1 };
/** @typedef {keyof typeof PLAIN} Setting */

/** @type {{name: Setting, label: string, min: number, max: number, step: number}[]} */
const SLIDERS = [
  { name: "speed", label: "Speed", min: 0.25, max: 2, step: 0.25 },
  { name: "zoom", label: "Zoom", min: 0.5, max: 5, step: 0.25 },
  { name: "brightness", label: "Brightness", min: 0.5, max: 3, step: 0.1 },
  { name: "contrast", label: "Contrast", min: 0.5, max: 2, step: 0.1 },
  { name: "opacity", label: "Heatmap opacity", min: 0.1, max: 1, step: 0.05 },
];
const PAN = { min: -Infinity, max: Infinity, step: 40 };

export class Look {
  values = { ...PLAIN };
  element = h("form", { class: "adjust" });
  /** @type {Map<Setting, HTMLInputElement>} */ #sliders = new Map();
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    for (const { label, ...range } of SLIDERS) {
      const slider = h("input", { type: "range", ...range, value: PLAIN[range.name] });
      slider.oninput = () => this.set({ [range.name]: slider.valueAsNumber });
      this.#sliders.set(range.name, slider);
      this.element.append(field(label, slider));
    }
    this.element.append(button("Reset picture", this.reset));
  }

  /** @param {Partial<typeof PLAIN>} changes */
  set(changes) {
    Object.assign(this.values, changes);
    for (const [name, slider] of this.#sliders) slider.valueAsNumber = this.values[name];
    this.#onChange();
  }

  /** @param {Setting} name @param {number} steps */
  adjust(name, steps) {
    const { min, max, step } = SLIDERS.find((slider) => slider.name === name) ?? PAN;
    const value = Math.round((this.values[name] + steps * step) * 100) / 100;
    this.set({ [name]: Math.min(Math.max(value, min), max) });
  }

  reset = () => this.set(PLAIN);
  recentre = () => this.set({ zoom: 1, panX: 0, panY: 0 });
}
