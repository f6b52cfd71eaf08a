// The scanners that may fetch the worklist and send clips.
import { confirmed } from "../admin/forms.js";
import { inService } from "../admin/service.js";
import { table } from "../admin/table.js";
import { api } from "../shared/api.js";
import { badge, button, fill, h, note } from "../shared/dom.js";
import { when } from "../shared/format.js";
import { actor } from "./link-card.js";
import { linkFields } from "./link-fields.js";

/** @typedef {Api<"Scanners">} Scanners */
/** @typedef {Scanners["devices"][number]} Device */

const ABOUT =
  "A registered scanner gets the due scans as its worklist, and sends its clips straight here. Any other is refused.";

/** @param {Scanners["nurses"]} nurses @param {Device} [device] */
function deviceFields(nurses, device) {
  /** @type {[string, string][]} */ const options = nurses.map(({ id, name }) => [String(id), name]);
  return linkFields(
    [
      { name: "name", label: "Name", required: true, hint: "What the nurses call it." },
      { name: "ae_title", label: "The scanner’s AE title", required: true },
      {
        name: "nurse",
        label: "Its nurse",
        type: "select",
        options: [["", "Nobody in particular"], ...options],
        hint: "Its exams are hers, unless their order names another.",
      },
      { name: "address", label: "IP address", hint: "Give this, its certificate, or both." },
      {
        name: "certificate",
        label: "Its certificate",
        type: "textarea",
        hint: "In PEM. This is the safer way.",
      },
    ],
    { ...device, nurse: String(device?.nurse ?? "") },
  );
}

/** @param {Scanners} scanners */
function whereToCall({ port, ae_title, tls, waiting }) {
  if (!port) return note("info", "No scanner can call, until the server’s operator sets LUSWEB_DICOM_PORT.");
  return [
    h(
      "p",
      {},
      `On each scanner, enter the AE title ${ae_title} and port ${port}, ${tls ? "with" : "without"} TLS.`,
    ),
    waiting > 0 && note("warn", `Studies that wait in the inbox for a nurse: ${waiting}.`),
  ];
}

export function scannersCard() {
  const [heading, list, actions] = ["actions", "stack", "actions"].map((kind) => h("div", { class: kind }));
  const [outcome, details] = [h("div", { role: "status" }), h("details")];
  const [act, path] = [actor(outcome), inService("devices/")];

  /** @param {Device} device */
  async function remove({ id, name }) {
    if (!(await confirmed(`Remove ${name}?`, "It is refused from now on. What it has sent stays.", "Remove")))
      return;
    await act("Removing…", async () => {
      await api("DELETE", `devices/${id}/`).finally(() => load().then(showForm));
      return { ok: true, detail: `${name} is removed.` };
    });
  }

  /** @param {Scanners} scanners @param {Device} [device] one to change */
  function showForm(scanners, device) {
    const form = deviceFields(scanners.nurses, device);
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      act("Saving…", async () => {
        const { nurse, address, ...rest } = form.values();
        const given = { ...rest, nurse: nurse || null, address: address || null };
        await (device ? api("PUT", `devices/${device.id}/`, given) : api("POST", path, given));
        showForm(await load());
        const done = device ? "Saved" : "Registered";
        return { ok: true, detail: `${done}. To try it, press Verify or Echo on the scanner.` };
      });
    };
    const submit = h(
      "div",
      { class: "actions" },
      h("button", { class: "primary", "data-key": "register" }, device ? "Save" : "Register"),
      device && button("Cancel", () => showForm(scanners)),
    );
    fill(
      details,
      h("summary", {}, device ? `Change ${device.name}` : "Register a scanner"),
      h("form", { class: "stack", onsubmit }, form.element, submit),
    );
    if (!device) return;
    details.setAttribute("open", "");
    form.element.querySelector("input")?.focus();
  }

  async function load() {
    /** @type {Scanners} */ const scanners = await api("GET", path);
    const rows = scanners.devices.map((device) => [
      h("strong", {}, device.name),
      device.ae_title,
      [device.address, device.certificate && "its certificate"].filter(Boolean).join(" and "),
      scanners.nurses.find(({ id }) => id === device.nurse)?.name ?? "Nobody",
      device.last_seen_at ? when(device.last_seen_at) : "Never",
      h(
        "span",
        { class: "actions" },
        h(
          "button",
          {
            class: "plain",
            "aria-label": `Change ${device.name}`,
            onclick: () => showForm(scanners, device),
          },
          "Change",
        ),
        h(
          "button",
          { class: "plain", "aria-label": `Remove ${device.name}`, onclick: () => remove(device) },
          "Remove",
        ),
      ),
    ]);
    const isOn = scanners.port && rows.length;
    fill(heading, h("h2", {}, "Scanners"), isOn ? badge("ok", "On") : badge("info", "Not set up"));
    const heads = ["Scanner", "AE title", "Known by", "Nurse", "Last called", "Action"];
    fill(list, whereToCall(scanners), rows.length > 0 && table(heads, rows));
    const test = () => act("Testing…", () => load().then(() => api("POST", `${path}test/`)));
    fill(actions, Boolean(scanners.port) && button("Test this", test));
    return scanners;
  }

  const start = () =>
    load().then(showForm, (error) =>
      fill(list, note("bad", h("p", {}, error.message), button("Try again", start))),
    );
  start();
  const about = h("p", { class: "quiet" }, ABOUT);
  return h(
    "section",
    { class: "card stack", "aria-label": "Scanners" },
    heading,
    about,
    list,
    details,
    actions,
    outcome,
  );
}
