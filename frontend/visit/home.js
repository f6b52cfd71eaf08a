// Her day: what is urgent, due today and overdue, and then the rest.
import { lastOfEach } from "../conversation/excerpts.js";
import { api } from "../shared/api.js";
import { button, fill, h, reporting } from "../shared/dom.js";
import { daysLate, dueVisits } from "./due.js";
import { dueRow, messageRow, sentRow, unsentRow } from "./home-rows.js";
import { othersUnsent, pinOffer } from "./lock.js";
import { listedNotice, unpinned } from "./notices.js";
import { startExam } from "./outbox.js";
import { page, section } from "./parts.js";
import { patientSearch } from "./search.js";
import { ownLists, ownOutgoing, server } from "./session.js";

/** A sick patient whom no physician has answered for yet. @param {SentExam} exam */
const isPressing = (exam) =>
  Boolean(exam.is_waiting && !exam.signed_at && (exam.news2_level || exam.worried));

/** A list that is long, or is not her own work, waits behind its heading.
 * @param {string} title @param {HTMLElement[]} rows @param {Set<string>} opened */
function folded(title, rows, opened) {
  /** @param {{target: HTMLDetailsElement}} event */
  const ontoggle = ({ target }) => opened[target.open ? "add" : "delete"](title);
  const heading = h("summary", { "data-key": title }, `${title} (${rows.length})`);
  return (
    rows.length > 0 &&
    h("details", { open: opened.has(title), ontoggle }, heading, h("div", { class: "stack" }, rows))
  );
}

/** @param {string} label @param {HTMLElement} part */
function jumpTo(label, part) {
  const heading = part.querySelector("h2");
  heading?.setAttribute("tabindex", "-1");
  return button(label, () => (part.scrollIntoView(), heading?.focus({ preventScroll: true })));
}

/** @returns {Promise<import("./parts.js").Screen>} */
export async function homeScreen() {
  const [day, unsent, later, sent, pin, alerts] = Array.from({ length: 6 }, () =>
    h("div", { class: "stack" }),
  );
  const inbox = scannerInbox();
  const shortcuts = h("nav", { class: "shortcuts", "aria-label": "Shortcuts" });
  /** @type {Set<string>} */ const opened = new Set();
  const search = patientSearch(
    "New exam",
    async (patient) => (location.hash = await startExam(patient)),
    true,
  );
  const add = h("a", { class: "button", href: "#/patient/new" }, "Add patient");
  const patients = h(
    "section",
    { class: "stack" },
    h("div", { class: "actions spread" }, h("h2", {}, "Patients"), add),
    search.element,
  );

  async function onOutbox() {
    const [own, others] = await Promise.all([ownOutgoing(), othersUnsent()]);
    const { exams, messages } = ownLists();
    const notices = unpinned(ownLists().notices);
    // An exam is not "received" while clips that she has sent are still on the phone.
    const sending = own.filter((entry) => entry.state === "queued" && entry.clips.length);
    const received = exams.filter(({ id }) => !sending.some((entry) => entry.exam === id));
    const calm = received.filter((exam) => !isPressing(exam));
    /** @param {(late: number, isMine: boolean) => boolean} isMeant */
    const due = (isMeant) =>
      dueVisits(own)
        .filter((visit) => isMeant(daysLate(visit), visit.is_mine))
        .map((visit) => dueRow(visit, own));
    const [today, overdue] = [due((late, isMine) => late === 0 && isMine), due((late) => late > 0)];
    const owed = notices.filter((notice) => notice.state === "owed");
    fill(
      day,
      section("Urgent", [...received.filter(isPressing).map(sentRow), ...owed.map(listedNotice)]),
      section("Due today", today),
      section("Overdue", overdue),
      server.link === "online" &&
        !today.length &&
        !overdue.length &&
        h("p", { class: "quiet" }, "No scan of yours is due today."),
    );
    fill(unsent, section("Not yet sent", own.map(unsentRow)), others);
    fill(
      later,
      section("From the physician", [
        ...lastOfEach(messages).map(messageRow),
        ...notices.filter((notice) => !owed.includes(notice)).map(listedNotice),
      ]),
      folded(
        "Coming up",
        due((late, isMine) => late < 0 && isMine),
        opened,
      ),
      folded(
        "Colleagues’ scans",
        due((late, isMine) => late <= 0 && !isMine),
        opened,
      ),
    );
    fill(sent, section("Sent in the last week", calm.map(sentRow)));
    fill(
      shortcuts,
      own.length > 0 && jumpTo(`${own.length} unsent`, unsent),
      jumpTo("Patients", patients),
      calm.length > 0 && jumpTo(`${calm.length} sent`, sent),
      h("a", { class: "button", href: "#/log", "data-key": "log" }, "My log"),
    );
  }

  function onServer() {
    fill(pin, pinOffer());
    search.update();
    inbox.update();
    return onOutbox();
  }

  await onServer();
  import("./draft.js").catch(() => {}); // It comes next, and by then the signal may have gone.
  if (server.link === "online") reporting(async () => (await import("../alerts/offer.js")).start(alerts))();
  const element = page("Visits", shortcuts, day, unsent, inbox.element, later, alerts, pin, patients, sent);
  return { element, onServer, onOutbox };
}

/** What a scanner has sent by itself, and waits to be matched to a visit. */
function scannerInbox() {
  const element = h("div", { class: "stack" });
  let hasDevices = true;
  async function update() {
    /** @type {Api<"Inbox"> | undefined} */
    const inbox =
      hasDevices && server.link === "online" ? await api("GET", "inbox/").catch(() => undefined) : undefined;
    if (!inbox) return;
    hasDevices = inbox.has_devices;
    const link = { class: "button", href: "/inbox/", "data-key": "inbox" };
    fill(element, inbox.studies.length > 0 && h("a", link, `From the scanner (${inbox.studies.length})`));
  }
  return { element, update };
}
