// How an import's files are read: which column is which field, the tab, the encoding and the rest.
import { api } from "../../shared/api.js";
import { field, h, reporting } from "../../shared/dom.js";

/** Changing one of these gives other headers, so the columns are then found afresh. */
const LAYOUT = ["tab", "encoding", "header_row"];
const DATE_ORDERS = { "": "Tell from the sheet", "day-first": "Day first", "month-first": "Month first" };
const SCALES = {
  "": "Tell from the sheet",
  present: "Absent or present",
  coverage: "Coverage, 0 to 3",
  "own:": "A scale of our own",
};
const FOLDERS = { "": "Tell from the archive", 1: "The top folders", 2: "One down", 3: "Two down" };

/** @param {string} text */
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/** @param {string} name @param {Record<string, string>} options @param {unknown} chosen */
function select(name, options, chosen) {
  const current = String(chosen ?? "");
  const entries = Object.entries({ ...options, [current]: options[current] ?? current });
  entries.sort(([one], [other]) => Number(other === "") - Number(one === ""));
  return h(
    "select",
    { name },
    entries.map(([value, text]) => h("option", { value, defaultSelected: value === current }, text)),
  );
}

/** @param {ImportSheet} sheet */
function layoutFields(sheet) {
  const tabs = Object.fromEntries(sheet.tabs.map((tab) => [`tab ${tab.place}`, tab.name]));
  const read = sheet.tabs.find((tab) => tab.is_read);
  const encodings = sheet.encoding ? sheet.encodings : { "": "Choose…", ...sheet.encodings };
  const row = { name: "header_row", type: "number", min: 0, max: 1000, defaultValue: sheet.header_row };
  return [
    read
      ? field("Tab", select("tab", tabs, `tab ${read.place}`))
      : field("Encoding", select("encoding", encodings, sheet.encoding)),
    field("Header’s row (0 for none)", h("input", row)),
  ];
}

/** @param {ImportJob} job */
function meaningFields({ kind, terms: options, result }) {
  if (kind === "patients")
    return field("Dates like 01/02/1950", select("date_order", DATE_ORDERS, options.date_order));
  return [
    result.sheet && field("The labels’ scale", select("scale", SCALES, options.scale)),
    field("Folders that are patients", select("folder_level", FOLDERS, options.folder_level)),
  ];
}

/** @param {ImportSheet} sheet @param {ImportColumn} column */
function columnField(sheet, column) {
  const titles = Object.entries(sheet.fields).map(([name, title]) => [name, capitalised(title)]);
  const options = { "": "Ignored", ...Object.fromEntries(titles) };
  return h(
    "div",
    { class: "column" },
    field(`${column.column} · ${column.header || "no name"}`, select(column.column, options, column.field)),
    h("small", {}, h("bdi", {}, column.examples.join("; "))),
  );
}

/**
 * @param {ImportJob} job @param {() => Promise<unknown>} refresh
 * @param {() => void} [onChange]
 */
export function readingForm(job, refresh, onChange) {
  const { sheet } = job.result;
  const columns = h(
    "fieldset",
    { class: "columns mapping", "aria-label": "Columns" },
    sheet?.columns.map((column) => columnField(sheet, column)),
  );
  const settings = h("div", { class: "columns" }, sheet && layoutFields(sheet), meaningFields(job));
  const again = h("button", { class: job.failure ? "primary" : "" }, "Preview again");
  const heading = h("h3", {}, sheet ? "How the sheet is read" : "How the archive is read");
  const form = h("form", { class: "stack" }, heading, columns, settings, h("div", {}, again));
  /** @type {Record<string, string | null>} */ const changes = {};

  form.onchange = (event) => {
    const control = /** @type {HTMLSelectElement} */ (event.target);
    if (settings.contains(control)) changes[control.name] = control.value || null;
    else
      for (const other of columns.querySelectorAll("select"))
        if (other !== control && other.value === control.value) other.value = "";
    columns.disabled = LAYOUT.some((name) => name in changes);
    again.className = "primary";
    onChange?.();
  };

  function mapping() {
    if (!sheet || columns.disabled) return {};
    const chosen = Object.fromEntries(Object.keys(sheet.fields).map((name) => [name, ""]));
    for (const { name, value } of columns.querySelectorAll("select"))
      if (value) chosen[value] = `column ${name}`;
    return chosen;
  }

  form.onsubmit = reporting(async (event) => {
    event.preventDefault();
    again.disabled = true;
    const options = { ...changes, columns: mapping() };
    await api("POST", `jobs/${job.id}/preview/`, options)
      .then(refresh)
      .finally(() => (again.disabled = false));
  });
  return form;
}
