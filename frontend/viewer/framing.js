// Which part of a clip's picture is shown, and which way up.

/** @param {Facts} facts @returns {Area} */
export const wholePicture = ({ size: [width, height] }) => ({ x: 0, y: 0, width, height, turns: 0 });

/** The beam with room round it for the marker and the ruler, with the probe at the top. @param {Facts} facts @returns {Area} */
export function roundTheBeam(facts) {
  const [[left, top, right, bottom], { size }] = [facts.heatmap_box, facts];
  const margin = 0.06 * Math.max(right - left, bottom - top);
  const [x, y] = [Math.max(left - margin, 0), Math.max(top - margin, 0)];
  return {
    x,
    y,
    width: Math.min(right + margin, size[0]) - x,
    height: Math.min(bottom + margin / 4, size[1]) - y,
    turns: uprightTurns(facts),
  };
}

/** A picture is not turned on a guess. @param {Facts} facts */
export const uprightTurns = ({ turns, turns_are_certain }) => (turns_are_certain ? turns : 0);

/** Its width and height on screen. @param {Area} area */
export const shownSize = ({ width, height, turns }) => (turns % 2 ? [height, width] : [width, height]);

/** How many of the pen's units one of the page's pixels spans. @param {CanvasRenderingContext2D} pen */
export function pixelOf(pen) {
  const { a, b } = pen.getTransform();
  return devicePixelRatio / Math.hypot(a, b);
}

/** @param {CanvasRenderingContext2D} pen @param {Facts} facts */
export function clipToBeam(pen, { beam }) {
  pen.beginPath();
  for (const [x, y] of beam) pen.lineTo(x, y);
  pen.clip();
}
