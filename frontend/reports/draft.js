// The text in the report form, kept in step with the server's draft and so with her other devices.
import { announce } from "../reading/news.js";
import { room, update } from "../reading/room.js";
import { api, ApiError } from "../shared/api.js";
import { byId } from "../shared/dom.js";
import { offerNurses, ORDER, orderInForm } from "./next-scan.js";

export const TEXTS = /** @type {const} */ (["impression", "plan", "comparison"]);
const TICKS = /** @type {const} */ (["urgent", "entered_in_error"]);
const FIELDS = /** @type {const} */ ([...TEXTS, "drafted_comparison", ...TICKS, ...ORDER]);
/** @type {Draft} */
const BLANK = {
  impression: "",
  plan: "",
  comparison: "",
  drafted_comparison: "",
  urgent: false,
  entered_in_error: false,
  next_scan_in_days: null,
  next_scan_protocol: "",
  next_scan_nurse: null,
  next_scan_note: "",
  is_addendum: false,
  version: 0,
};
const TYPING_MS = 600;
const RETRY_MS = 3000;

export const draft = {
  exam: "",
  /** The server's draft that the form was typed over. */ base: BLANK,
  /** A newer draft that changes a text that she has changed too. @type {Draft | undefined} */ rival:
    undefined,
  status: "",
};
/** Its answer may have been lost, and then it must not pass for another device's. */
let lastSent = BLANK;
/** Odd while a request is under way. */ let steps = 0;
/** @type {Promise<unknown>} */ let queue = Promise.resolve();
let timer = 0;

/** @param {string} name */
export const control = (name) =>
  /** @type {HTMLInputElement} */ (byId("report", HTMLFormElement).elements.namedItem(name));

/** The server trims each text. @param {unknown} one @param {unknown} other */
const same = (one, other) => String(one).trim() === String(other).trim();

/** The drafted comparison that she took. Once she has edited it, it is hers. */
export function takenComparison() {
  const taken = control("drafted_comparison").value;
  return control("comparison").value.includes(taken) ? taken : "";
}

/** @returns {Draft} */
export const inForm = () => ({
  ...draft.base,
  ...Object.fromEntries(TEXTS.map((name) => [name, control(name).value])),
  ...Object.fromEntries(TICKS.map((name) => [name, control(name).checked])),
  drafted_comparison: takenComparison(),
  ...orderInForm(),
});

/** @param {Draft} one @param {Draft} other */
const differences = (one, other) => FIELDS.filter((name) => !same(one[name], other[name]));

export const isUnsaved = () => differences(inForm(), draft.base).length > 0;
export const hasText = () => differences(inForm(), BLANK).length > 0;

/** @param {Draft} source @param {readonly (typeof FIELDS[number])[]} names */
function putInForm(source, names) {
  for (const name of names) {
    const value = source[name];
    Object.assign(control(name), typeof value === "boolean" ? { checked: value } : { value: value ?? "" });
  }
}

/** @param {Draft} stored */
function rebase(stored) {
  draft.base = lastSent = stored;
  draft.rival = undefined;
  room.amending = stored.is_addendum;
}

/** The texts that both she and another page have changed. @param {Draft} theirs */
export function clashes(theirs) {
  const mine = inForm();
  return TEXTS.filter(
    (name) =>
      !same(mine[name], draft.base[name]) &&
      ![BLANK, draft.base, lastSent, mine].some((known) => same(theirs[name], known[name])),
  );
}

/** Take from the server's draft whatever she has not changed here. @param {Draft} theirs */
function merge(theirs) {
  const changedHere = [...differences(inForm(), draft.base), ...differences(lastSent, draft.base)];
  const taken = differences(inForm(), theirs).filter((name) => !changedHere.includes(name));
  putInForm(theirs, taken);
  rebase(theirs);
  return taken;
}

/** @param {Draft} theirs */
function receive(theirs) {
  if (clashes(theirs).length) draft.rival = theirs;
  else if (merge(theirs).length && theirs.version && !room.isSigning)
    announce({ tone: "warn", text: "Your newer text from another page or device is now shown." });
}

/** Call before a fetch; call the result with what it fetched. A save in between is newer than that. */
export function beforeDraftFetch() {
  const stepsThen = steps;
  return (/** @type {Reading} */ { exam, draft: stored, nurses }) => {
    offerNurses(nurses);
    if (exam.id !== draft.exam) {
      putInForm(stored ?? BLANK, FIELDS);
      rebase(stored ?? BLANK);
      Object.assign(draft, { exam: exam.id, status: "" });
    } else if (steps === stepsThen && steps % 2 === 0) receive(stored ?? BLANK);
  };
}

/** @param {(mine: string, theirs: string) => string} choose */
export function settleRival(choose) {
  const theirs = /** @type {Draft} */ (draft.rival);
  for (const name of clashes(theirs)) control(name).value = choose(control(name).value, theirs[name]);
  merge(theirs);
  return saveDraft();
}

/** @param {() => Promise<unknown>} change of the server's draft */
function inTurn(change) {
  const attempt = async () => {
    steps++;
    try {
      await change();
    } finally {
      steps++;
      update();
    }
  };
  return (queue = queue.then(attempt, attempt));
}

/** @param {number} [delayMs] */
export function saveSoon(delayMs = TYPING_MS) {
  clearTimeout(timer);
  timer = setTimeout(() => saveDraft().catch(() => {}), delayMs); // The status says so.
}

/** @param {boolean} beginsAddendum */
async function put(beginsAddendum) {
  if (draft.rival) throw new Error("There are two versions of your text. Choose one first.");
  if (!isUnsaved() && !beginsAddendum) return;
  const sending = { ...inForm(), is_addendum: beginsAddendum || draft.base.is_addendum };
  try {
    rebase(await api("PUT", `exams/${draft.exam}/draft/`, sending));
    draft.status = "Draft saved.";
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    draft.status = `The draft is not saved yet. ${error.isPassing ? "Keep this page open." : error.message}`;
    if (error.body && "draft" in error.body) {
      receive(error.body.draft ?? BLANK);
      return put(beginsAddendum);
    }
    if (error.isPassing) {
      lastSent = sending;
      saveSoon(RETRY_MS);
    }
    throw error;
  }
}

export const saveDraft = () => inTurn(() => put(false));
export const saveAsAddendum = () => inTurn(() => put(true));

export const discardDraft = () =>
  inTurn(async () => {
    await api("DELETE", `exams/${draft.exam}/draft/`);
    putInForm(BLANK, FIELDS);
    rebase(BLANK);
    draft.status = "";
  });
