// What has been signed: the report in force, each addendum as it was added, and withdrawn reports.
import { room } from "../reading/room.js";
import { badge, button, byId, h, note, redraw } from "../shared/dom.js";
import { typed, when } from "../shared/format.js";
import { changeList, limitationList, passage, totals, zoneTable } from "./findings.js";
import { focusReport } from "./report.js";

/** @param {string} name @param {string} moment */
const signature = (name, moment) => h("small", {}, h("bdi", {}, name), `, ${when(moment)}`);

/** @param {Api<"Addendum">} addendum */
function addendumNote({
  text,
  plan,
  comparison,
  urgent,
  entered_in_error,
  content,
  author_name,
  created_at,
}) {
  /** @type {Partial<typeof content>} */ const { zones = [], corrections = [] } = content;
  const changed = zones.filter((zone) => zone.changed);
  return note(
    urgent || entered_in_error ? "bad" : "info",
    h("strong", {}, entered_in_error ? "Entered in error" : urgent ? "Urgent addendum" : "Addendum"),
    typed(text),
    passage("New plan", plan),
    passage("Comparison with the last exam", comparison),
    changed.map(({ code, findings, limitation }) =>
      passage(code, findings.join("\n") || `Not assessed: ${limitation}`),
    ),
    corrections.map(changeList),
    h("p", {}, signature(author_name, created_at)),
  );
}

/** @param {Api<"Report">} report */
function reportCard({ id, content, amended, addenda }) {
  const isInForce = id === room.reading.signed?.report;
  return h(
    "div",
    { class: `stack ${isInForce ? "" : "void"}` },
    h(
      "div",
      { class: "actions" },
      h("h2", {}, isInForce ? "Signed report" : "Report entered in error"),
      content.urgent && badge("bad", "Urgent"),
      signature(content.signer, content.signed_at),
    ),
    passage("Impression", content.impression),
    passage(amended.plan === content.plan ? "Plan" : "Plan, as amended", amended.plan),
    amended.plan !== content.plan &&
      h("div", { class: "void" }, passage("First plan, no longer in force", content.plan)),
    passage("Comparison with the last exam", content.comparison),
    addenda.map(addendumNote),
    isInForce && [zoneTable(amended.zones), totals(amended), limitationList(amended)],
    h(
      "div",
      { class: "actions" },
      h("a", { class: "button", href: `/api/reports/${id}/pdf/`, "data-key": `pdf ${id}` }, "PDF"),
      h(
        "a",
        {
          class: "button",
          href: `/api/reports/${id}/fhir/`,
          download: "report.fhir.json",
          "data-key": `fhir ${id}`,
        },
        "FHIR",
      ),
      isInForce && !room.amending && button("Add or withdraw…", focusReport),
    ),
  );
}

export const drawSigned = () => redraw(byId("signed"), room.reading.reports.toReversed().map(reportCard));
