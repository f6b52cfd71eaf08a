// What has been signed: the report in force, each addendum as it was added, and withdrawn reports.
import { deliveryState } from "../hospital/delivery-state.js";
import { room } from "../reading/room.js";
import { badge, button, byId, fill, h, note, redraw } from "../shared/dom.js";
import { typed, when } from "../shared/format.js";
import { changeList, findingsMap, limitationList, passage, totals, zoneTable } from "./findings.js";
import { signedOrder } from "./next-scan.js";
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
  /** @type {Partial<typeof content>} */ const { zones = [], corrections = [], next_scan } = content;
  const changed = zones.filter((zone) => zone.changed);
  return note(
    urgent || entered_in_error ? "bad" : "info",
    h("strong", {}, entered_in_error ? "Entered in error" : urgent ? "Urgent addendum" : "Addendum"),
    typed(text),
    passage("New plan", plan),
    passage("Next scan", signedOrder(next_scan)),
    passage("Comparison with the last exam", comparison),
    changed.map(({ code, findings, limitation }) =>
      passage(code, findings.join("\n") || `Not assessed: ${limitation}`),
    ),
    corrections.map(changeList),
    h("p", {}, signature(author_name, created_at)),
  );
}

/** @param {string} report @param {Api<"KeyFrame">} keyFrame */
function picture(report, { id, clip, caption }) {
  const isHeld = room.reading.clips.some((each) => each.id === clip && each.hold);
  const src = `/api/reports/${report}/key-frames/${id}/`;
  return h(
    "figure",
    {},
    isHeld
      ? h("p", { class: "vacant" }, "Withheld until the clip has been confirmed as anonymous.")
      : h(
          "a",
          { href: src, target: "_blank", "data-key": id },
          h("img", { loading: "lazy", src, alt: caption }),
        ),
    h("figcaption", {}, h("small", {}, caption)),
  );
}

/** @param {Api<"Report">} report */
function reportCard({ id, content, amended, addenda, key_frames }) {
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
    passage("Next scan", signedOrder(amended.next_scan)),
    passage("Comparison with the last exam", content.comparison),
    addenda.map(addendumNote),
    isInForce && [
      findingsMap(amended.zones),
      zoneTable(amended.zones),
      totals(amended),
      limitationList(amended),
      h(
        "div",
        { class: "key-frames" },
        key_frames.map((each) => picture(id, each)),
      ),
    ],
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

/** The report whose delivery is on show. @type {string | undefined} */ let delivered;

export function drawSigned() {
  const [latest, ...older] = room.reading.reports.toReversed();
  byId("signed").hidden = !latest;
  redraw(byId("latest-report"), latest && reportCard(latest));
  redraw(byId("older-reports"), older.map(reportCard));
  if (latest?.id === delivered) return;
  delivered = latest?.id;
  // Until its withdrawal has arrived, the hospital still takes an earlier report to be in force.
  const withdrawals = older.map(({ id, content }) =>
    deliveryState(id, `Withdrawal of the report of ${when(content.signed_at)}`),
  );
  fill(byId("delivery"), latest && deliveryState(latest.id), withdrawals);
}
