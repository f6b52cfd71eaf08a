// When an exam was scanned. The app proposes a time, and she may type another.
import { field, h } from "../shared/dom.js";
import { localText, now } from "./clock.js";

const MINUTE_MS = 60_000;
const WARN_AFTER_HOURS = 6;

/**
 * @param {Record<string, string>} typed gets `scanned_at` once she types one
 * @param {() => number} proposed @param {() => unknown} onChange
 */
export function scanTime(typed, proposed, onChange) {
  const input = h("input", { type: "datetime-local" });
  const value = () => (typed.scanned_at ? new Date(typed.scanned_at).getTime() : proposed());
  const draw = () => (input.value = localText(value()));
  input.oninput = () => {
    if (input.value) typed.scanned_at = input.value;
    else delete typed.scanned_at;
    onChange();
  };
  input.onblur = draw;
  draw();

  function read() {
    const hours = Math.floor((now() - value()) / (60 * MINUTE_MS));
    const age = hours < 48 ? `${hours} hours` : `${Math.floor(hours / 24)} days`;
    const warnings = hours >= WARN_AFTER_HOURS ? [`scanned ${age} ago`] : [];
    // It is not refused, since the phone's own clock may be what is wrong.
    if (value() > now() + 5 * MINUTE_MS) warnings.push("the scan’s time is in the future");
    return { scanned_at: new Date(value()).toISOString(), warnings };
  }
  return { element: field("Time of the scan", input), draw, read };
}
