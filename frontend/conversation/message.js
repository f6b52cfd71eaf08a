// How a message, a score and the phone numbers are shown.
import { badge, button, h, note } from "../shared/dom.js";
import { typed, when } from "../shared/format.js";
import { telAddress } from "../shared/phones.js";
import { sheet } from "../shared/sheet.js";

export const SCORES = ["Not readable", "Hard to read", "Readable", "Good", "Excellent"];

/** It is of the pictures, and so never green: "Good" must not read as a healthy lung. @param {number} score */
export const scoreBadge = (score) => badge("info", `Picture quality ${score} of 5`);

/** @param {string} exam @param {Api<"Message">} message */
function picture(exam, { id, zone, frame, is_held }) {
  if (frame === null) return undefined;
  if (is_held)
    return note("warn", `A frame of ${zone} shows here once its clip has been checked for a name.`);
  const title = `${zone}, frame ${frame + 1}`;
  const src = `/api/exams/${exam}/conversation/${id}/picture/`;
  const alt = `The physician’s marked frame of ${zone}`;
  const enlarge = () =>
    sheet(title, h("div", { class: "enlarged", tabIndex: 0 }, fetchedPicture({ src, alt })));
  return [
    fetchedPicture({ src, alt, loading: "lazy" }),
    h("div", { class: "actions" }, h("small", {}, title), button("Enlarge", enlarge, "plain")),
  ];
}

/** The words that come with a picture make no sense without it, so a lost one says so. @param {object} properties */
function fetchedPicture(properties) {
  const again = button("Try again", () => failure.replaceWith(fetchedPicture(properties)), "plain");
  const failure = note("warn", "The picture could not be fetched. ", again);
  const image = h("img", { ...properties, onerror: () => image.replaceWith(failure) });
  return image;
}

/** @param {string} exam @param {Api<"Message">} message @param {boolean} isOwn @param {boolean} isNew */
export function messageCard(exam, message, isOwn, isNew) {
  const { id, author, created_at, text, is_advice, score, zone, read_at } = message;
  return h(
    "div",
    { class: `message ${isOwn ? "own" : ""}`, "data-message": id },
    h(
      "p",
      {},
      h("strong", {}, h("bdi", {}, author)),
      h("small", {}, ` ${when(created_at)} `),
      isNew && badge("warn", "New"),
    ),
    is_advice && h("p", {}, h("strong", {}, `Advice on technique${zone && `, ${zone}`}`)),
    score !== null && scoreBadge(score),
    picture(exam, message),
    text && typed(text),
    is_advice && h("small", {}, "This is not in the patient’s report."),
    isOwn && h("small", {}, read_at ? "✓ Read" : "Not read yet"),
  );
}

/** @param {Api<"Conversation">} conversation @param {"nurses" | "physicians"} others */
export function phoneButtons(conversation, others) {
  const people = conversation[others].filter(({ id }) => id !== conversation.user);
  return people.map(({ id, name, phone }) =>
    phone
      ? h(
          "a",
          { class: "button", href: telAddress(phone), "data-key": `call ${id}` },
          `Call ${name}: ${phone.replaceAll(" ", "\u00a0")}`,
        )
      : h("small", {}, h("bdi", {}, name), " has given no phone number."),
  );
}
