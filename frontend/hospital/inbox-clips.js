// A study's waiting clips, each with the zone that the nurse gives it.
import { field, h } from "../shared/dom.js";

/** @typedef {Api<"Instance">} Waiting */

export const DISCARD = "discard";

/** @param {Waiting} clip @param {number} number */
function picture({ id }, number) {
  const src = `/api/inbox/files/${id}/picture/`;
  const image = h("img", { loading: "lazy", src, alt: `Clip ${number}` });
  image.onerror = () => (image.alt = `Clip ${number} cannot be shown`);
  const onclick = () => (frame.ariaExpanded = String(frame.ariaExpanded !== "true"));
  const frame = h("button", { type: "button", class: "picture", "aria-expanded": "false", onclick }, image);
  return frame;
}

/** @param {Waiting} clip @param {number} number @param {(zone: string) => void} onChoose */
export function clipRow(clip, number, onChoose) {
  const select = h("select", { onchange: () => onChoose(select.value) });
  const time = new Date(clip.taken_at).toLocaleTimeString("en-GB");
  const about = [time, clip.frames > 1 ? `${clip.frames} frames` : "a still", clip.label].filter(Boolean);
  const words = h("div", {}, field(`Zone of clip ${number}`, select), h("small", {}, about.join(" · ")));
  /** @param {Protocol} protocol @param {string} zone */
  function show(protocol, zone) {
    if (select.dataset.protocol !== protocol.code) {
      const zones = protocol.zones.map(({ code, name }) => new Option(`${code} ${name}`, code));
      select.replaceChildren(new Option("Choose…", ""), ...zones, new Option("Not wanted", DISCARD));
      select.dataset.protocol = protocol.code;
    }
    if (select.value !== zone) select.value = zone;
  }
  return { element: h("div", { class: "card waiting-clip" }, picture(clip, number), words), show };
}
