// A report's findings, drawn the same way before signing and after.
import { chestMap } from "../shared/chest.js";
import { badge, h } from "../shared/dom.js";
import { typed } from "../shared/format.js";

/** As in the PDF. @param {Api<"ZoneFindings">[]} zones */
export function findingsMap(zones) {
  const columns = 1 + Math.max(...zones.map((zone) => zone.column));
  return chestMap({ zones, columns }, ({ code, grade, count, signs, limitation }) => {
    return h(
      "div",
      { class: `finding ${signs.length ? "bad" : (grade ?? 0) > 1 ? "warn" : limitation ? "" : "info"}` },
      h("strong", {}, code),
      signs.map((sign) => h("strong", { class: "sign" }, sign)),
      grade === null ? (limitation ? "Not assessed" : "Pleural view") : `Grade ${grade}`,
      count !== null && h("small", {}, `B-lines: ${count}`),
    );
  });
}

/** @param {Api<"ZoneFindings">[]} zones */
export function zoneTable(zones) {
  const rows = zones.map(({ code, name, findings, limitation, changed }) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, code, " ", h("small", {}, name)),
      h(
        "td",
        {},
        findings.length ? findings.map(typed) : h("p", { class: "quiet" }, `Not assessed: ${limitation}`),
        changed && badge("warn", "Changed"),
      ),
    ),
  );
  const head = h("tr", {}, h("th", { scope: "col" }, "Zone"), h("th", { scope: "col" }, "Findings"));
  return h("table", { class: "zones" }, h("thead", {}, head), h("tbody", {}, rows));
}

/** @param {ReportFindings} findings */
export const totals = ({ total, count_rule }) => h("p", {}, total, " ", count_rule);

/** @param {ReportFindings} findings */
export const limitationList = ({ limitations }) =>
  h(
    "div",
    {},
    h("strong", {}, "Limitations"),
    limitations.length
      ? h(
          "ul",
          { class: "limitations" },
          limitations.map((text) => h("li", {}, typed(text))),
        )
      : h("p", {}, "None."),
  );

/** @param {string} label @param {string} text */
export const passage = (label, text) => text && h("div", {}, h("strong", {}, label), typed(text));

/** @param {Pick<Correction, "changes" | "reason">} correction */
export const changeList = ({ changes, reason }) => [
  changes.map((change) =>
    h(
      "p",
      {},
      h("strong", {}, `${change.label}: `),
      "was ",
      h("del", {}, h("bdi", { class: "typed" }, change.old)),
      ", now ",
      h("bdi", { class: "typed" }, change.new),
    ),
  ),
  reason && h("p", {}, "Reason: ", h("bdi", { class: "typed" }, reason)),
];
