// One clip in the viewer, as reached from the dashboard.
import { api } from "../shared/api.js";
import { button, byId, fill, h, note, reporting } from "../shared/dom.js";
import { progress } from "../shared/format.js";
import { reportIdentifier } from "../shared/identifier.js";
import { showHelp } from "./keyboard.js";
import { modelInWords, showAlone } from "./room.js";

await reporting(async () => {
  /** @type {Clip} */ const clip = await api("GET", location.pathname.slice(1));
  showAlone(clip);
  fill(byId("tools"), button("Keys", showHelp));
  fill(
    byId("panel"),
    h("h2", {}, clip.run ? modelInWords(clip) : clip.failure || progress(clip)),
    clip.prediction && h("small", {}, `${clip.prediction.view_model} and ${clip.prediction.b_line_model}`),
    [clip.advice, clip.hold].map((text) => text && note("warn", text)),
    clip.run && !clip.hold && button("I can see a name", () => reportIdentifier(clip)),
  );
})();
