// One clip in the viewer, as reached from the dashboard.
import { modelInWords } from "../reading/words.js";
import { api } from "../shared/api.js";
import { button, byId, embedded, fill, h, note, reporting } from "../shared/dom.js";
import { progress } from "../shared/format.js";
import { reportIdentifier } from "../shared/identifier.js";
import { startClipPage } from "./clip-page.js";

/** @type {Record<string, string>} */
const SOURCES = { clinical: "signed", sprint: "in a sprint", adjudication: "as adjudicator" };

/** @param {any} answer */
function answerLine({ reader, findings, source, blind, is_final, heatmap_plausible }) {
  const how = [
    is_final ? SOURCES[source] : "before signing another answer",
    blind ? "blind" : "not blind",
    heatmap_plausible === false && "heatmap not plausible",
  ];
  return h(
    "div",
    {},
    h("p", { dir: "auto" }, h("strong", {}, findings)),
    h("small", {}, h("bdi", {}, reader), `: ${how.filter(Boolean).join(", ")}`),
  );
}

/** @param {Prediction} prediction */
const versionsOf = (prediction) => [
  prediction.view_model,
  prediction.b_line_model,
  prediction.lung_map_model,
];

/** @type {any[] | null} */ const answers = embedded("answers");

const viewer = startClipPage([]);

await reporting(async () => {
  /** @type {Clip} */ const clip = await api("GET", location.pathname.slice(1));
  viewer.show(clip, clip.zone);
  fill(
    byId("panel"),
    h("h2", {}, clip.run ? modelInWords(clip) : clip.failure || progress(clip)),
    clip.prediction && h("small", {}, versionsOf(clip.prediction).filter(Boolean).join(", ")),
    answers && h("h2", {}, "Physicians"),
    answers && (answers.length ? answers.map(answerLine) : h("p", {}, "Nobody has given a final answer.")),
    [clip.advice, clip.hold].map((text) => text && note("warn", text)),
    clip.run && !clip.hold && button("Report a name in the picture", () => reportIdentifier(clip)),
  );
})();
