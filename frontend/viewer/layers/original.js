// The frame as it was before anonymising. The server audits each one, so it is fetched only on a pause.
import { coalesced, request } from "../../shared/api.js";

/** @implements {Layer} */
export class OriginalLayer {
  /** @type {{scene: Scene, frame: number, picture?: ImageBitmap, failure?: string} | undefined} */ #fetched;

  /** @param {import("../clip-viewer.js").ClipViewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
  }

  /** @param {Scene} scene */
  isWanted(scene) {
    return !scene.frames.isPlaying;
  }

  /** @param {Scene} scene */
  #onScreen(scene) {
    const isThis = this.#fetched?.scene === scene && this.#fetched.frame === scene.frames.shown;
    return isThis && this.isWanted(scene) ? this.#fetched : undefined;
  }

  #fetch = coalesced(async () => {
    const { scene } = this.viewer;
    if (!scene || !this.isWanted(scene) || this.#onScreen(scene)) return;
    const frame = scene.frames.shown;
    const result = await request("GET", `/api/clips/${scene.clip.id}/original/${frame}/`)
      .then(async (answer) => ({ picture: await createImageBitmap(await answer.blob()) }))
      .catch((error) => ({ failure: error.message }));
    this.#fetched?.picture?.close();
    this.#fetched = { scene, frame, ...result };
    this.viewer.refresh();
  });

  onFrame() {
    this.#fetch();
  }

  close() {
    this.#fetched?.picture?.close();
    this.#fetched = undefined;
  }

  /** @param {Scene} scene */
  note(scene) {
    if (scene.frames.isPlaying) return "pause to see the original";
    const fetched = this.#onScreen(scene);
    if (!fetched) return "fetching the original…";
    if (fetched.failure) return `the original could not be shown. ${fetched.failure}`;
    return scene.clip.has_original
      ? "the original; your viewing is recorded"
      : "the original has expired, so this is the anonymised clip";
  }

  /** @param {CanvasRenderingContext2D} pen @param {Scene} scene */
  paint(pen, scene) {
    const picture = this.#onScreen(scene)?.picture;
    if (picture) pen.drawImage(picture, 0, 0, scene.facts.size[0], scene.facts.size[1]);
  }
}
