/** The anonymised clip. @implements {Layer} */
export class PictureLayer {
  /** @param {CanvasRenderingContext2D} pen @param {Scene} scene */
  paint(pen, { frames }) {
    pen.drawImage(frames.still, 0, 0);
  }
}
