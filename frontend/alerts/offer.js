// On the page that somebody starts from: keep her alerts going, or offer them.
import { api } from "../shared/api.js";
import { button, fill, h, toast } from "../shared/dom.js";
import { choiceOf, obstacle, renew, turnOn } from "./push.js";

/** @param {HTMLElement} element stays empty while there is nothing to do */
export async function start(element) {
  /** @type {Api<"Alerts"> | undefined} */ const alerts = await api("GET", "alerts/").catch(() => undefined);
  if (!alerts?.key || choiceOf(alerts) === "off" || (await renew(alerts))) return;
  const onclick = () => turnOn(alerts).then(() => (fill(element), toast("Alerts are on for this device.")));
  fill(
    element,
    obstacle(alerts)
      ? h("a", { class: "button plain", href: "/alerts/" }, "Alerts are off on this device")
      : button("Turn on alerts", onclick),
  );
}
