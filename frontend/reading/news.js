// What changed while the exam was open. It is said here, over the page, so that nothing under the
// reader's hands has to move.
import { noticeTitle } from "../reports/notices.js";
import { button, byId, note, redraw } from "../shared/dom.js";
import { born } from "../shared/format.js";

/** @typedef {{tone: "info" | "warn" | "bad", text: string}} Item */

/** Plain news goes by itself. Anything graver stays until it is dismissed. */
const PLAIN_NEWS_MS = 10_000;

/** @template {{id: string}} T @param {T[]} before @param {T[]} after */
const added = (before, after) => after.filter(({ id }) => !before.some((each) => each.id === id));

/** @param {Exam} before @param {Exam} after @returns {Generator<Item>} */
function* examNews(before, after) {
  if (before.patient.id !== after.patient.id) {
    const [from, to] = [before, after].map(({ patient }) => `\u2068${patient.name}\u2069, ${born(patient)}`);
    const text = `This exam has been moved to another patient: from ${from}, to ${to}. Check what you have written.`;
    yield { tone: "bad", text };
    return;
  }
  for (const { author, changes } of added(before.corrections, after.corrections)) {
    const what = changes.map((change) => `${change.label}: ${change.old} → ${change.new}`).join("; ");
    yield { tone: "warn", text: `${author} has corrected this exam. ${what}` };
  }
}

/** @param {Clip[]} before @param {Clip[]} after @returns {Generator<Item>} */
function* clipNews(before, after) {
  for (const clip of after) {
    const old = before.find((each) => each.id === clip.id);
    if (!old)
      yield { tone: "info", text: `A ${clip.replaces ? "retake" : "clip"} of ${clip.zone} has arrived.` };
    else if (clip.superseded_by && !old.superseded_by)
      yield { tone: "warn", text: `A retake has replaced a clip of ${clip.zone}, and needs its own answer.` };
    else if (old.run && clip.run !== old.run)
      yield { tone: "info", text: `A clip of ${clip.zone} has been analysed again.` };
  }
}

/** @param {Api<"Report">[]} before @param {Api<"Report">[]} after @returns {Generator<Item>} */
function* reportNews(before, after) {
  for (const { content } of added(before, after))
    yield { tone: "warn", text: `${content.signer} has signed this exam.` };
  const [old, all] = [before, after].map((reports) => reports.flatMap((report) => report.addenda));
  for (const { author_name, urgent, entered_in_error } of added(old, all)) {
    const act = entered_in_error ? "withdrawn the report" : `signed an ${urgent ? "urgent " : ""}addendum`;
    yield { tone: urgent || entered_in_error ? "bad" : "warn", text: `${author_name} has ${act}.` };
  }
}

/** @param {Notice[]} before @param {Notice[]} after @returns {Generator<Item>} */
function* noticeNews(before, after) {
  for (const notice of after) {
    const old = before.find((each) => each.id === notice.id);
    if (notice.reply && !old?.reply)
      yield { tone: "warn", text: `${noticeTitle(notice)} cannot be done: ${notice.reply}` };
    else if (notice.acknowledged_at && !old?.acknowledged_at)
      yield { tone: "info", text: `${noticeTitle(notice)}: acknowledged by ${notice.acknowledged_by}.` };
  }
}

/** @param {Reading} before @param {Reading} after @param {boolean} isSigning her own signature is no news */
export const announceChanges = (before, after, isSigning) =>
  announce(
    ...examNews(before.exam, after.exam),
    ...clipNews(before.clips, after.clips),
    ...(isSigning ? [] : reportNews(before.reports, after.reports)),
    ...noticeNews(before.notices, after.notices),
  );

/** @param {...Item} items */
export function announce(...items) {
  for (const { tone, text } of items) {
    // Added one by one, so that a screen reader says only what is new.
    const shown = byId("news").appendChild(note(tone, text));
    byId("news").scrollTop = byId("news").scrollHeight;
    if (tone === "info") setTimeout(() => remove(shown), PLAIN_NEWS_MS);
  }
  drawControls();
}

/** @param {...Element} notes */
function remove(...notes) {
  for (const each of notes) each.remove();
  drawControls();
}

function drawControls() {
  const hasNews = byId("news").hasChildNodes();
  byId("news").tabIndex = hasNews ? 0 : -1; // It may scroll.
  redraw(byId("news-actions"), hasNews && button("Dismiss", dismissNews));
}

export const dismissNews = () => remove(...byId("news").children);

/** What she should not sign without knowing. @returns {Node[]} */
export const graveNews = () =>
  [...byId("news").querySelectorAll(".warn, .bad")].map((each) => each.cloneNode(true));
