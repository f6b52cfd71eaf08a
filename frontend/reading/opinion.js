// Above the answer form, the selected clip and what the model says of it. Below it, all that may come
// and go by itself, which must not move the grades under the reader's pointer.
import { advise } from "../conversation/in-room.js";
import { askRetake } from "../reports/notices.js";
import { beginAddendum } from "../reports/report.js";
import { api } from "../shared/api.js";
import { button, byId, h, note, redraw } from "../shared/dom.js";
import { progress } from "../shared/format.js";
import { reportIdentifier } from "../shared/identifier.js";
import { canUncover } from "../viewer/layers/under-boxes.js";
import { TASKS } from "../viewer/tasks.js";
import { agree } from "./answering.js";
import { findingsOf, hasUnsigned } from "./answers.js";
import { clipBadges } from "./grid.js";
import { whyNoAgreeing } from "./model.js";
import { isLocked, room, selectedClip, signedAnswer, update, zoneName } from "./room.js";
import { isSavingStuck } from "./saving.js";
import { inWords, modelInWords } from "./words.js";

/** Never 0% or 100%, which no model can know. @param {number} probability */
const percent = (probability) =>
  probability < 0.01 ? "under 1%" : probability > 0.99 ? "over 99%" : `${Math.floor(probability * 100)}%`;

/** @param {Clip} clip */
function basis({ prediction, facts, withheld }) {
  if (withheld) return "The result shows once you have answered.";
  if (!prediction || !inWords(prediction)) return "";
  const { grade, b_line_coverage: coverage, detail } = prediction;
  const chance =
    grade === null
      ? `Pleural view: ${percent(prediction.pleural_probability ?? 0)}`
      : `Any B-lines: ${percent(prediction.b_line_probability ?? 0)}`;
  const doubt = detail.b_lines?.why_unsure === "models_disagree" ? "Its models disagree" : "A close call";
  return [
    prediction.b_lines_unsure && doubt,
    chance,
    coverage && `Coverage: ${Math.round(100 * coverage)}%`,
    facts?.still && "From one still picture",
  ]
    .filter(Boolean)
    .join(" · ");
}

/** @param {Clip} clip */
function opinion(clip) {
  const { run } = clip;
  if (!run) return note(clip.failure ? "bad" : "info", clip.failure || progress(clip));
  const signed = signedAnswer(clip);
  if (signed && isLocked(clip)) {
    const model = clip.withheld ? "" : modelInWords(clip);
    return h(
      "p",
      { class: "identity" },
      `${inWords(signed)}, signed by `,
      h("bdi", {}, signed.reader),
      h("small", {}, model),
    );
  }
  const hasPlayed = room.played.has(run);
  const confirm = h(
    "button",
    { type: "button", class: "primary", "data-key": "agree", disabled: !hasPlayed, onclick: agree },
    hasPlayed ? "Agree" : "Playing…",
    h("kbd", {}, "A"),
  );
  return h(
    "div",
    { class: "actions verdict" },
    h("p", { class: "identity" }, modelInWords(clip), h("small", {}, basis(clip))),
    !whyNoAgreeing(clip, findingsOf(clip)) && !isLocked(clip) && confirm,
  );
}

/** @param {Clip} clip */
function statusNote(clip) {
  const { superseded_by: retake, withdrawn } = clip;
  const counts = signedAnswer(clip) ? "Its signed answer stands until an addendum." : "It is not counted.";
  if (withdrawn) return note("warn", `The nurse has withdrawn this clip. ${counts}`);
  if (retake) {
    const go = button("Go to the retake", () => update({ selected: retake }), "plain");
    return note("warn", `A retake has replaced this clip. ${counts} `, go);
  }
  if (clip.is_late) return note("warn", "This clip came after signing. Your answer goes into an addendum.");
  if (!room.reading.signed || !isLocked(clip)) return;
  const kept = hasUnsigned(clip) && "Your own answer is kept, and shows in an addendum. ";
  return note("info", "This is what was signed. ", kept, button("Begin an addendum", beginAddendum, "plain"));
}

/** @param {Clip} clip */
function actions(clip) {
  const { failure, prediction } = clip;
  const isUnanalysed = failure || (prediction && TASKS.some((task) => !prediction.detail[task.name]));
  return [
    clip.hold
      ? h("a", { href: `/clips/${clip.id}/repair/`, title: clip.hold, "data-key": "held" }, "Held: check it")
      : clip.run && button("Report a name in the picture", () => reportIdentifier(clip), "plain"),
    isUnanalysed && button("Analyse again", () => api("POST", `clips/${clip.id}/runs/`), "plain"),
  ];
}

/** @param {import("./large-view.js").LargeView} largeView */
export function drawOpinion(largeView) {
  const clip = selectedClip();
  redraw(
    byId("opinion"),
    clip
      ? [
          h(
            "div",
            { class: "actions which" },
            h("h2", {}, `${clip.zone} ${zoneName(clip.zone)}`),
            clipBadges(clip),
          ),
          clip.warnings.map((text) => note("bad", text)),
          opinion(clip),
        ]
      : h("p", { class: "empty" }, "There is no clip to read yet."),
  );
  redraw(
    byId("clip-notes"),
    isSavingStuck() && note("bad", "Your answers are not saved yet. Keep this page open; it keeps trying."),
    clip && statusNote(clip),
    clip?.advice && note("info", h("small", {}, "The nurse was told: "), clip.advice),
    clip &&
      canUncover(clip) &&
      !room.large &&
      note(
        "warn",
        "Boxes cover part of this clip. ",
        button("Look under the boxes", () => largeView.toggleUncovered(), "plain"),
      ),
  );
  redraw(
    byId("clip-actions"),
    !room.reading.exam.withdrawn_at && button("Ask for a retake", askRetake, "plain"),
    clip?.run && button("Advise on technique", () => advise(clip), "plain"),
    clip && actions(clip),
  );
}
