import { h } from "../shared/dom.js";

/** @param {string[]} heads @param {import("../shared/dom.js").Child[][]} rows */
export function table(heads, rows) {
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell, at) => h("td", { "data-label": at ? heads[at] : undefined }, cell)),
    ),
  );
  return h(
    "table",
    { class: "rows" },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        heads.map((text) => h("th", {}, text)),
      ),
    ),
    h("tbody", {}, body),
  );
}
