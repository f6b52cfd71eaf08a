// The probe's rays, worked out from the beam's outline.

/** Away from the probe, by the quarter turns that would bring it to the top. */
const DOWN = [
  [0, 1],
  [-1, 0],
  [0, -1],
  [1, 0],
];
/** A fan's straight side spans at least this share of its depth, and leans at least this much. */
const [SHORTEST_SIDE, LEAST_LEAN] = [0.15, 0.03];

/** @param {number[]} a @param {number[]} b */
const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];
/** @param {number[]} a @param {number[]} b */
const cross = (a, b) => a[0] * b[1] - a[1] * b[0];
/** @param {number[]} a @param {number[]} b */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1];
/** @param {number[]} from @param {number[]} way @param {number} steps */
const along = (from, way, steps) => [from[0] + steps * way[0], from[1] + steps * way[1]];

/** @param {Facts} facts */
const edgesOf = ({ beam }) =>
  beam.map((from, at) => ({ from, way: minus(beam[(at + 1) % beam.length], from) }));

/** @param {Facts} facts */
const middleOf = ({ heatmap_box: [left, top, right, bottom] }) => [(left + right) / 2, (top + bottom) / 2];

/** Where the fan's two sides meet. A linear probe's never do. @param {Facts} facts */
function apexOf(facts) {
  const down = DOWN[facts.turns];
  const depths = facts.beam.map((point) => dot(point, down));
  const shortest = SHORTEST_SIDE * (Math.max(...depths) - Math.min(...depths));
  const edges = edgesOf(facts).filter(({ way }) => Math.abs(dot(way, down)) > shortest);
  const [one, other] = [-1, 1].map((side) =>
    edges
      .filter(({ from, way }) => side * cross(down, minus(along(from, way, 0.5), middleOf(facts))) > 0)
      .filter(({ way }) => (side * cross(down, way)) / dot(down, way) > LEAST_LEAN)
      .sort((a, b) => Math.hypot(...a.way) - Math.hypot(...b.way))
      .pop(),
  );
  if (!one || !other) return;
  return along(one.from, one.way, cross(minus(other.from, one.from), other.way) / cross(one.way, other.way));
}

/** The ray through a point, from where it enters the beam to where it leaves. @param {Facts} facts @param {number[]} point @returns {Line | undefined} */
export function rayThrough(facts, point) {
  const apex = apexOf(facts);
  const ray = apex ? minus(point, apex) : DOWN[facts.turns];
  if (dot(ray, DOWN[facts.turns]) <= 0) return;
  const crossings = edgesOf(facts).flatMap(({ from, way }) => {
    const share = cross(minus(from, point), ray) / cross(ray, way);
    return share >= 0 && share <= 1 ? cross(minus(from, point), way) / cross(ray, way) : [];
  });
  if (crossings.length < 2) return;
  const [start, end] = [Math.min, Math.max].map((pick) =>
    withinPicture(facts, along(point, ray, pick(...crossings))),
  );
  return lengthOf({ start, end }) > 1 ? { start, end } : undefined;
}

/** The middle ray, from the probe's face down, which is what a scanner's depth spans. @param {Facts} facts */
export function depthLine(facts) {
  const [apex, down, middle] = [apexOf(facts), DOWN[facts.turns], middleOf(facts)];
  return rayThrough(facts, apex ? along(apex, down, dot(minus(middle, apex), down)) : middle);
}

/** The nearest whole pixel. @param {Facts} facts @param {number[]} point */
export const withinPicture = ({ size }, point) =>
  point.map((value, axis) => Math.min(Math.max(Math.round(value), 0), size[axis]));

/** @param {Line} line */
export const lengthOf = ({ start, end }) => Math.hypot(...minus(end, start));
