// The locked app, and the ways into it that need no signal.
import { ask, button, field, fill, h, note, toast } from "../shared/dom.js";
import { accounts, checkPin, localSession, isUnverified, setPin, unlockByPin } from "./accounts.js";
import { page } from "./parts.js";
import { changes, nurse, refresh, server } from "./session.js";
import { allOutgoing } from "./store.js";

/** An alert leads to an exam, and by then her login may have run out. */
export const signInAddress = () =>
  `/login/?next=/visit/${location.hash.startsWith("#/exam/") ? encodeURIComponent(location.hash) : ""}`;

/** @param {string} label @param {string} [name] */
const pinField = (label, name = "pin") =>
  field(
    label,
    h("input", {
      name,
      type: "password",
      inputMode: "numeric",
      autocomplete: "off",
      required: true,
      pattern: "[0-9]{4,12}",
      title: "4 to 12 digits",
    }),
  );

/** @param {number} user */
function unlock(user) {
  unlockByPin(user);
  changes.dispatchEvent(new Event("server"));
  refresh();
}

/** @returns {Promise<import("./parts.js").Screen>} */
export async function lockScreen() {
  const problems = h("div", { role: "alert" });
  const hasUnsent = (await allOutgoing()).length > 0;

  /** @param {Account} account */
  async function askPin(account) {
    const form = await ask(`Unlock as ${account.name}`, pinField("PIN"), "Unlock");
    if (!form) return;
    await checkPin(account.user, String(form.get("pin"))).then(
      () => unlock(account.user),
      (error) => fill(problems, note("bad", error.message)),
    );
  }

  const withPin = accounts().filter((account) => account.pin);
  return {
    element: page(
      "This phone is locked",
      h(
        "p",
        {},
        "Nobody is signed in.",
        hasUnsent && " Unsent exams are safe, and go when their nurse signs in.",
      ),
      h(
        "a",
        { class: "button primary wide", href: signInAddress() },
        hasUnsent ? "Sign in to send" : "Sign in",
      ),
      h("h2", {}, "With no signal"),
      withPin.map((account) => button(`Unlock as ${labelOf(account)}`, () => askPin(account), "wide")),
      problems,
      button("Record a visit under my own name", recordUnverified, "wide"),
    ),
  };
}

/** @param {Account} account */
export const labelOf = (account) => (isUnverified(account) ? `“${account.name}”` : account.name);

/** She starts with nothing, whatever name she types. If she mistypes it, see claim.js. */
async function recordUnverified() {
  const name = h("input", {
    name: "username",
    required: true,
    pattern: ".*\\S.*",
    maxLength: 150,
    autocapitalize: "none",
  });
  const body = [
    field("Your user name", name),
    pinField("Choose a PIN of 4 or more digits"),
    h("small", {}, "What you record stays on this phone, and is sent when you sign in here."),
  ];
  const form = await ask("Record under your own name", body, "Start");
  if (!form) return;
  const username = name.value.trim();
  const account = {
    user: -crypto.getRandomValues(new Uint32Array(1))[0] - 1,
    username,
    name: username,
    services: [],
  };
  await setPin(account, String(form.get("pin")));
  unlock(account.user);
}

/** Only while her login stands, so that a PIN never outlives it in somebody else's hands. @param {Account} account */
async function choosePin(account) {
  const again = pinField("The same again", "again");
  const body = h("div", { class: "stack" }, pinField("PIN of 4 or more digits"), again);
  body.oninput = () => {
    const [first, second] = body.querySelectorAll("input");
    second.setCustomValidity(first.value === second.value ? "" : "The two PINs differ.");
  };
  const form = await ask("Set your PIN for this phone", body, "Save PIN");
  if (!form) return;
  await setPin(account, String(form.get("pin")));
  changes.dispatchEvent(new Event("server"));
  toast("Your PIN is set.");
}

export function pinOffer() {
  const account = nurse();
  if (!account || !localSession()?.byLogin) return undefined;
  if (account.pin) return button("Change my PIN", () => choosePin(account), "plain");
  return note(
    "info",
    h("p", {}, "A PIN opens your patients and drafts when your login ends with no signal."),
    button("Set a PIN", () => choosePin(account)),
  );
}

/** That the phone holds other people's exams, and a way to claim those under a mistyped name. */
export async function othersUnsent() {
  const user = nurse()?.user ?? 0;
  const others = (await allOutgoing()).filter((entry) => entry.user !== user);
  const claimable = accounts().filter(
    (account) => isUnverified(account) && others.some((entry) => entry.user === account.user),
  );
  /** Rare, and it needs a signal, so it is fetched only now. @param {Account} account */
  const claim = async (account) => (await import("./claim.js")).claimExams(account, user);
  return (
    others.length > 0 &&
    note(
      "warn",
      h("p", {}, "This phone holds unsent exams. They go when the person who made them signs in."),
      server.link === "online" &&
        claimable.map((each) => button(`I recorded as ${labelOf(each)}`, () => claim(each))),
    )
  );
}
