// This browser's push subscription. Each person who uses the browser chooses for herself.
import { api } from "../shared/api.js";

const FOLDER = "/static/alerts/";
/** @param {Api<"Alerts">} alerts */
const choiceKey = (alerts) => `lusweb-alerts ${alerts.user}`;

/** @param {Api<"Alerts">} alerts @returns {"on" | "off" | undefined} */
export const choiceOf = (alerts) => localStorage[choiceKey(alerts)];

/** Why alerts cannot be pushed to this browser, if they cannot. @param {Api<"Alerts">} alerts */
export function obstacle(alerts) {
  if (!alerts.key) return "This server does not push alerts.";
  if (!isSecureContext) return "Alerts need an https:// address.";
  if (!("PushManager" in window && "Notification" in window && navigator.serviceWorker))
    return "This browser cannot take alerts. On an iPhone, choose Share and “Add to Home Screen”, and open lusweb from there.";
  if (Notification.permission === "denied")
    return "Notifications from lusweb are blocked. Allow them in this browser’s settings for the site.";
  return "";
}

async function pushManager() {
  const registration = await navigator.serviceWorker.register(`${FOLDER}worker.js`);
  const worker = registration.active ?? registration.waiting ?? registration.installing;
  while (worker && !registration.active && worker.state !== "redundant")
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  return registration.pushManager;
}

/** @param {Api<"Alerts">} alerts */
async function subscribe({ key }) {
  const manager = await pushManager();
  const letters = atob(key.replaceAll("-", "+").replaceAll("_", "/"));
  const applicationServerKey = Uint8Array.from(letters, (letter) => letter.charCodeAt(0));
  const old = await manager.getSubscription();
  const oldKey = new Uint8Array(old?.options.applicationServerKey ?? []);
  if (oldKey.join() !== applicationServerKey.join()) await old?.unsubscribe();
  const subscription = await manager.subscribe({ userVisibleOnly: true, applicationServerKey }).catch(() => {
    throw new Error("This browser could not reach its push service. A private window never can.");
  });
  await api("PUT", "alerts/browser/", subscription.toJSON());
}

/** Call this straight from a tap, or Safari will not ask. @param {Api<"Alerts">} alerts */
export async function turnOn(alerts) {
  if ((await Notification.requestPermission()) !== "granted")
    throw new Error("Alerts stay off, as notifications were not allowed.");
  await subscribe(alerts);
  localStorage[choiceKey(alerts)] = "on";
}

/** @param {Api<"Alerts">} alerts */
export async function turnOff(alerts) {
  await api("DELETE", "alerts/browser/");
  localStorage[choiceKey(alerts)] = "off";
  await unsubscribe();
}

/** It needs no signal, so that a phone which is handed over goes quiet at once. */
export async function unsubscribe() {
  const registration = await navigator.serviceWorker?.getRegistration(FOLDER);
  await (await registration?.pushManager?.getSubscription())?.unsubscribe();
}

/** Whether her alerts come here. A sign-out ends them, and this brings them back. @param {Api<"Alerts">} alerts */
export async function renew(alerts) {
  if (choiceOf(alerts) !== "on" || obstacle(alerts) || Notification.permission !== "granted") return false;
  return subscribe(alerts).then(
    () => true,
    () => false,
  );
}
