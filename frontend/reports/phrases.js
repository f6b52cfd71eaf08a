// Words that she need not type: her own phrases, and the comparison drafted from the answers.
import { draftComparison, isCourseKnown } from "../care/room.js";
import { room } from "../reading/room.js";
import { api } from "../shared/api.js";
import { ask, button, byId, field, fill, h, note, redraw, toast } from "../shared/dom.js";
import { control, takenComparison, TEXTS } from "./draft.js";

/** @typedef {typeof TEXTS[number]} Part */

/** @type {Part} */ let lastPart = "impression";

/** As if she had typed it. A text that would not fit is left as it is. @param {Part} part @param {string} text */
function write(part, text) {
  const target = control(part);
  if (text.length > target.maxLength) return toast(`That would not fit in ${target.maxLength} characters.`);
  target.value = text;
  target.focus();
  target.dispatchEvent(new Event("input", { bubbles: true }));
}

/** @param {Part} part @param {string} text */
const append = (part, text) => write(part, [control(part).value.trimEnd(), text].filter(Boolean).join("\n"));

/** Whether the form holds a drafted comparison that her answers no longer bear out. */
export const hasStaleComparison = () =>
  Boolean(takenComparison()) && isCourseKnown() && takenComparison() !== draftComparison();

export function drawDraftedComparison() {
  const [drafted, { value }] = [draftComparison(), control("comparison")];
  const isStale = hasStaleComparison();
  function take() {
    const now = control("comparison").value;
    const old = takenComparison();
    control("drafted_comparison").value = drafted;
    if (old) write("comparison", now.split(old).join(drafted));
    else append("comparison", drafted);
  }
  // Once she has edited it, it is hers, and is offered no more.
  const isOffered = drafted && !value.includes(drafted) && (isStale || !value.trim());
  const label = isStale ? "Your answers have changed: update it" : "Use this draft";
  redraw(byId("drafted"), isOffered && [h("small", {}, drafted), " ", button(label, take, "plain")]);
}

export function startPhrases() {
  for (const part of TEXTS) control(part).addEventListener("focus", () => (lastPart = part));
}

/** @param {Record<Part, string>} labels */
export async function choosePhrase(labels) {
  /** @type {Api<"Phrase">[]} */ let phrases = await api("GET", "phrases/");
  /** @type {Api<"Phrase"> | undefined} */ let chosen;
  const { examId } = room;
  const [list, failure] = [h("div", { class: "stack phrases" }), h("div", { role: "alert", class: "stack" })];
  const source = control(lastPart);
  const selected = source.value.slice(source.selectionStart ?? 0, source.selectionEnd ?? 0);
  const text = h("textarea", { rows: 2, maxLength: 1000, dir: "auto", value: selected });
  const parts = h(
    "select",
    {},
    TEXTS.map((part) => new Option(labels[part], part, false, part === lastPart)),
  );

  /** @param {() => Promise<unknown>} request */
  async function change(request) {
    try {
      await request();
      phrases = await api("GET", "phrases/");
      fill(failure);
    } catch (error) {
      fill(failure, note("bad", /** @type {Error} */ (error).message));
    }
    draw();
  }

  /** @param {Api<"Phrase">} phrase */
  const row = (phrase) =>
    h(
      "div",
      {},
      button(phrase.text, () => ((chosen = phrase), list.closest("dialog")?.close()), "typed"),
      button("Remove", () => change(() => api("DELETE", `phrases/${phrase.id}/`)), "plain"),
    );

  function draw() {
    const groups = TEXTS.map((part) => {
      const own = phrases.filter((phrase) => phrase.part === part);
      return own.length > 0 && [h("strong", {}, labels[part]), own.map(row)];
    });
    fill(list, phrases.length ? groups : h("p", { class: "empty" }, "You have kept no phrases yet."));
  }

  const keep = () =>
    api("POST", "phrases/", { part: parts.value, text: text.value }).then(() => (text.value = ""));
  draw();
  const adding = [field("A new phrase, which must name no patient", text), field("For", parts)];
  const keepButton = button("Keep it", () => (text.value.trim() ? change(keep) : text.focus()));
  await ask("Your phrases", [list, adding, failure, h("div", {}, keepButton)], "Done");
  if (chosen && room.examId === examId) append(chosen.part, chosen.text);
}
