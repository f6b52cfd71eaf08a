// What needs her, then her patients, then what she has sent.
import { badge, fill, h, note } from "../shared/dom.js";
import { identity, when } from "../shared/format.js";
import { startExam } from "./draft.js";
import { noticeCard, outgoingBadge, section } from "./parts.js";
import { patientSearch } from "./search.js";
import { ownOutgoing, session } from "./session.js";
import { allOutgoing } from "./store.js";

/** @returns {import("./parts.js").Screen} */
export function homeScreen() {
  const [notices, unsent, sent] = [0, 1, 2].map(() => h("div", { class: "stack" }));
  const search = patientSearch("New exam", startExam);
  const add = h("a", { class: "button", href: "#/patient/new" }, "Add patient");
  const patients = h(
    "section",
    { class: "stack" },
    h("div", { class: "actions spread" }, h("h2", {}, "Patients"), add),
    search.element,
  );

  async function onOutbox() {
    const [own, all] = await Promise.all([ownOutgoing(), allOutgoing()]);
    const rows = own.map((entry) => {
      const href = entry.state === "draft" ? `#/draft/${entry.id}` : `#/exam/${entry.exam}`;
      return h(
        "a",
        { class: "button row", href, "data-key": entry.id },
        identity(entry.patient),
        outgoingBadge(entry),
      );
    });
    const others =
      all.length > own.length &&
      note("warn", "This phone holds unsent exams. They go when the person who made them signs in.");
    fill(unsent, section("Not yet sent", rows), others);
    // An exam is not "received" while any of it is still on the phone.
    const received = (session.home?.exams ?? []).filter(({ id }) => !own.some((entry) => entry.exam === id));
    fill(sent, section("Sent in the last week", received.map(sentRow)));
  }

  function onServer() {
    patients.hidden = !session.roster;
    fill(
      notices,
      section(
        "From the physician",
        (session.home?.notices ?? []).map((each) => noticeCard(each, true)),
      ),
    );
    search.update();
    return onOutbox();
  }

  onServer();
  const title = h("h1", { tabIndex: -1 }, "Visits");
  return {
    element: h("div", { class: "stack" }, title, notices, unsent, patients, sent),
    onServer,
    onOutbox,
  };
}

/** @param {Home["exams"][number]} exam */
function sentRow(exam) {
  const state = exam.signed_at ? badge("ok", "✓ Read") : badge("info", "Received");
  const look = !exam.signed_at && exam.needs_a_look > 0 && badge("warn", `${exam.needs_a_look} to check`);
  return h(
    "a",
    { class: "button row", href: `#/exam/${exam.id}`, "data-key": exam.id },
    h("span", {}, identity(exam.patient), h("small", {}, `Sent ${when(exam.created_at)}`)),
    h("span", {}, state, " ", look),
  );
}
