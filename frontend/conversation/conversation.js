// An exam's one conversation, for the nurse's app and the reading room alike.
import { api, ApiError, coalesced } from "../shared/api.js";
import { h, redraw } from "../shared/dom.js";
import { loadStyle } from "../shared/style.js";
import { composer } from "./composer.js";
import { messageCard, phoneButtons } from "./message.js";

/** @typedef {{created_at?: string, element: HTMLElement}} Entry something of the page's own. With no time, it comes last. */

/** @param {Entry} entry */
const timeOf = ({ created_at }) => (created_at ? Date.parse(created_at) : Number.MAX_SAFE_INTEGER);

/**
 * @param {object} options
 * @param {string} options.exam
 * @param {"nurses" | "physicians"} options.others whom she talks to
 * @param {string | number} options.user whose half-typed text is kept
 * @param {Storage} [options.storage] where, if it must outlast this tab
 * @param {(message: {id: string, text: string}) => Promise<unknown>} [options.send] if not straight to the server
 * @param {(message: Api<"Message">) => unknown} [options.onUnread] called once for each
 */
export function conversation({ exam, others, user, send, onUnread, storage = sessionStorage }) {
  loadStyle("conversation/conversation.css");
  const path = `exams/${exam}/conversation/`;
  /** @type {Api<"Conversation"> | undefined} */ let fetched;
  /** @type {() => Entry[]} */ let entries = () => [];
  let failure = "";
  /** Unread when they first showed, and so marked for as long as this page is open. @type {Set<string>} */
  const fresh = new Set();
  /** @type {Set<string>} */ const inSight = new Set();
  const [thread, phones] = [h("div", { class: "stack" }), h("div", { class: "actions phones" })];

  const sayRead = coalesced(async () => {
    const messages = fetched?.unread.filter((id) => inSight.has(id)) ?? [];
    if (!messages.length || document.hidden) return;
    // With no signal they stay unread, and the next refresh tries again.
    await api("POST", `${path}read/`, { messages }).catch(() => {});
  });
  const watcher = new IntersectionObserver(
    (changes) => {
      for (const { target, isIntersecting } of changes)
        inSight[isIntersecting ? "add" : "delete"](target.getAttribute("data-message") ?? "");
      sayRead();
    },
    { rootMargin: "0px 0px -60px" },
  ); // One that only peeps over the edge has not been read.

  function draw() {
    const messages = (fetched?.messages ?? []).map((message) => ({
      created_at: message.created_at,
      element: messageCard(exam, message, message.author_id === fetched?.user, fresh.has(message.id)),
    }));
    const all = [...entries(), ...messages].sort((a, b) => timeOf(a) - timeOf(b));
    const items = all.map((each) => h("li", {}, each.element));
    redraw(thread, items.length > 0 && h("ol", {}, items), failure && h("small", {}, failure));
    redraw(phones, fetched && phoneButtons(fetched, others));
    watcher.disconnect();
    for (const card of thread.querySelectorAll("[data-message]")) watcher.observe(card);
  }

  const refresh = coalesced(async () => {
    try {
      fetched = /** @type {Api<"Conversation">} */ (await api("GET", path));
      const { messages, unread } = fetched;
      for (const message of messages.filter(({ id }) => unread.includes(id) && !fresh.has(id))) {
        fresh.add(message.id);
        onUnread?.(message);
      }
      failure = "";
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      failure = error.isPassing ? "New messages show when you are connected and signed in." : error.message;
    }
    draw();
  });

  /** @param {object} message */
  const post = (message) => api("POST", path, message).then(refresh);
  const label = others === "nurses" ? "Write to the nurse" : "Write to the physician";
  const form = composer(label, `${user} ${exam}`, send ?? post, storage);
  return {
    element: h("div", { class: "conversation stack" }, thread, form, phones),
    refresh,
    post,
    /** @param {() => Entry[]} make */
    interleave: (make) => ((entries = make), draw()),
    /** @param {string} [id] */
    has: (id) => Boolean(fetched?.messages.some((message) => message.id === id)),
  };
}
