// Which part of a clip's picture is shown.

/** @param {Facts} facts @returns {Area} */
export const wholePicture = ({ size: [width, height] }) => ({ x: 0, y: 0, width, height });

/** The beam with room round it for the marker and the ruler. @param {Facts} facts @returns {Area} */
export function roundTheBeam({ heatmap_box: [left, top, right, bottom], size }) {
  const margin = 0.06 * Math.max(right - left, bottom - top);
  const [x, y] = [Math.max(left - margin, 0), Math.max(top - margin, 0)];
  return {
    x,
    y,
    width: Math.min(right + margin, size[0]) - x,
    height: Math.min(bottom + margin / 4, size[1]) - y,
  };
}

/** @param {CanvasRenderingContext2D} pen @param {Facts} facts */
export function clipToBeam(pen, { beam }) {
  pen.beginPath();
  for (const [x, y] of beam) pen.lineTo(x, y);
  pen.clip();
}
