// The viewer's layer for editing an outline and boxes, by pointer or by keyboard.

/** @param {string} tag @param {Record<string, string | number>} attributes */
function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return /** @type {SVGElement} */ (element);
}

/** Drop the corners that matter least, so that an arc has few enough to move by hand. @param {number[][]} outline @param {number} most */
function simplified(outline, most) {
  const corners = outline.map((corner) => [...corner]);
  while (corners.length > most) {
    const areas = corners.map(([x, y], at) => {
      const [[px, py], [nx, ny]] = [corners[(at || corners.length) - 1], corners[(at + 1) % corners.length]];
      return Math.abs((x - px) * (ny - py) - (y - py) * (nx - px));
    });
    corners.splice(areas.indexOf(Math.min(...areas)), 1);
  }
  return corners;
}

/** @implements {Layer} */
export class ShapesLayer {
  overlay = shape("svg", { class: "shapes", role: "group", "aria-label": "The outline and boxes" });
  /** @type {number[]} */ size = [];
  /** @type {number[][]} */ outline = [];
  /** @type {number[][]} */ boxes = [];
  isOutlineMoved = false;
  /** A handle is a list of numbers, and where its x stands in it. @type {[number[], number] | undefined} */ #dragged;

  /** @param {() => void} onEdit */
  constructor(onEdit) {
    this.onEdit = onEdit;
    const svg = this.overlay;
    svg.onpointerdown = (event) => {
      const at = this.#place(event);
      if (!this.#dragged) this.#dragged = [this.boxes[this.boxes.push([...at, ...at]) - 1], 2];
      svg.setPointerCapture(event.pointerId);
    };
    svg.onpointermove = (event) => this.#dragged && this.#move(this.#dragged, this.#place(event));
    svg.onpointerup = svg.onpointercancel = () => {
      this.#dragged = undefined;
      this.boxes = this.orderedBoxes();
      this.#draw();
    };
  }

  /** @param {number[]} size @param {number[][]} outline @param {number[][]} boxes */
  edit(size, outline, boxes) {
    this.size = size;
    this.outline = simplified(outline, 16);
    this.boxes = boxes.map((box) => [...box]);
    this.isOutlineMoved = false;
    this.overlay.setAttribute("viewBox", `0 0 ${size[0]} ${size[1]}`);
    this.#draw();
  }

  orderedBoxes() {
    const ordered = this.boxes.map(([a, b, c, d]) => [
      Math.min(a, c),
      Math.min(b, d),
      Math.max(a, c),
      Math.max(b, d),
    ]);
    return ordered.filter(([left, top, right, bottom]) => right - left > 1 && bottom - top > 1);
  }

  addBox() {
    this.boxes.push([0.35, 0.45, 0.65, 0.55].map((share, index) => Math.round(share * this.size[index % 2])));
    this.#draw(this.outline.length + 2 * this.boxes.length - 2);
    this.onEdit();
  }

  /** @param {PointerEvent} event */
  #place({ clientX, clientY }) {
    const { left, top, width } = this.overlay.getBoundingClientRect();
    return this.#clamped([clientX - left, clientY - top].map((offset) => (offset * this.size[0]) / width));
  }

  /** @param {number[]} point */
  #clamped = (point) => point.map((value, axis) => Math.round(Math.min(Math.max(value, 0), this.size[axis])));

  /** @param {[number[], number]} handle @param {number[]} to @param {number} [focus] */
  #move([numbers, at], to, focus) {
    numbers.splice(at, 2, ...this.#clamped(to));
    this.isOutlineMoved ||= this.outline.includes(numbers);
    this.#draw(focus);
    this.onEdit();
  }

  /** @param {number[]} numbers */
  #remove(numbers) {
    this.boxes = this.boxes.filter((box) => box !== numbers);
    if (this.outline.length > 3 && this.outline.includes(numbers)) {
      [this.outline, this.isOutlineMoved] = [this.outline.filter((corner) => corner !== numbers), true];
    }
    this.#draw(0);
    this.onEdit();
  }

  /** @param {number} [focus] */
  #draw(focus) {
    const unit = this.size[0] / 100;
    const handles = /** @type {[number[], number][]} */ ([
      ...this.outline.map((corner) => [corner, 0]),
      ...this.boxes.flatMap((box) => [
        [box, 0],
        [box, 2],
      ]),
    ]);
    const dots = handles.map((handle, index) => {
      const [x, y] = handle[0].slice(handle[1]);
      const label = `${index < this.outline.length ? "Outline" : "Box"} corner at ${x}, ${y}`;
      const dot = shape("circle", {
        cx: x,
        cy: y,
        r: 1.2 * unit,
        tabindex: 0,
        role: "button",
        "aria-label": label,
      });
      dot.onpointerdown = () => (this.#dragged = handle);
      dot.onkeydown = (event) => {
        const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[
          event.key
        ];
        if (step)
          (event.preventDefault(), this.#move(handle, [x + step[0] * unit, y + step[1] * unit], index));
        if (event.key === "Delete" || event.key === "Backspace") this.#remove(handle[0]);
      };
      return dot;
    });
    const boxes = this.orderedBoxes().map(([x, y, right, bottom]) =>
      shape("rect", { x, y, width: right - x, height: bottom - y }),
    );
    this.overlay.replaceChildren(shape("polygon", { points: this.outline.join(" ") }), ...boxes, ...dots);
    if (focus !== undefined) dots[focus]?.focus();
  }
}
