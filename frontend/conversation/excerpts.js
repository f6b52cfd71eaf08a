// Unread messages as a list shows them.

const LETTERS = 140;

/** The last of each exam's. @template {{exam: string}} Unread @param {Unread[]} messages */
export const lastOfEach = (messages) => [...new Map(messages.map((each) => [each.exam, each])).values()];

/** @param {{text: string, is_advice: boolean}} message */
export const excerpt = ({ text, is_advice }) =>
  text.length > LETTERS
    ? `${text.slice(0, LETTERS)}…`
    : text || (is_advice ? "A score for your pictures" : "A marked frame");
