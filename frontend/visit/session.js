// Who is using the phone, and what the server last said. Screens reach her data only through here.
import { forgetHalfTyped } from "../conversation/composer.js";
import { api, ApiError, coalesced, request } from "../shared/api.js";
import {
  accountOf,
  accounts,
  localSession,
  endLocalSession,
  forgetAccount,
  isUnverified,
} from "./accounts.js";
import { beginSignOut, finishSignOut, isSigningOut, lastHandover, unlockByLogin } from "./accounts.js";
import { checkClock } from "./clock.js";
import { allOutgoing, changeOutgoing, forgetRoster, loadRoster, saveRoster } from "./store.js";

export const server = {
  /** @type {"unknown" | "online" | "offline" | "signed-out" | "not-a-nurse"} */ link: "unknown",
  /** Of the last nurse whom the server answered. @type {NurseLists | undefined} */ roster: undefined,
};

/** Fires "server" when the server may have news, and "outbox" when the outbox has changed. */
export const changes = new EventTarget();

/** The nurse who has the phone. With none, the app is locked. */
export const nurse = () => accountOf(localSession()?.user);

export function ownLists() {
  const own = server.roster?.user === nurse()?.user ? server.roster : undefined;
  const { patients = [], exams = [], notices = [], due = [], messages = [] } = own ?? {};
  return { patients, exams, notices, due, messages };
}

/** Oldest first. */
export async function ownOutgoing() {
  const all = await allOutgoing();
  const user = nurse()?.user;
  const own = all.filter((entry) => entry.user === user);
  return own.sort((one, other) => one.startedAt.localeCompare(other.startedAt));
}

export const refresh = coalesced(async () => {
  const handover = lastHandover();
  try {
    if (isSigningOut()) {
      await request("POST", "/logout/");
      finishSignOut();
    }
    const home = await api("GET", "visit/");
    if (handover === lastHandover()) await takeHome(home); // A slow answer may be the last nurse's.
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    await takeRefusal(error.status);
  }
  changes.dispatchEvent(new Event("server"));
});

/** @param {NurseHome} home */
async function takeHome(home) {
  checkClock(home.server_time);
  unlockByLogin(home);
  Object.assign(server, { roster: home, link: "online" });
  await saveRoster(home);
  const username = home.username.toLowerCase();
  const hers = accounts().filter((each) => isUnverified(each) && each.username.toLowerCase() === username);
  for (const account of hers) await adopt(account, home.user);
}

function forgetPatients() {
  forgetHalfTyped(localStorage);
  return forgetRoster();
}

/** @param {number} status */
async function takeRefusal(status) {
  const session = localSession();
  if (status === 403 && !isSigningOut()) {
    if (session) forgetAccount(session.user);
    endLocalSession();
    await forgetPatients();
    server.link = "not-a-nurse";
  } else if (status === 401) {
    if (session?.byLogin) endLocalSession();
    server.link = "signed-out";
  } else server.link = "offline";
  server.roster = await loadRoster();
}

/** Give what was recorded under a typed name to the nurse who typed it. @param {Account} account @param {number} user */
export async function adopt(account, user) {
  for (const { id } of (await allOutgoing()).filter((entry) => entry.user === account.user))
    await changeOutgoing(id, (entry) => (entry.user = user));
  forgetAccount(account.user);
  changes.dispatchEvent(new Event("outbox"));
}

export async function signOut() {
  beginSignOut();
  endLocalSession();
  server.roster = undefined;
  changes.dispatchEvent(new Event("server"));
  await forgetPatients();
  // The server ends her alerts too, but it may be out of reach.
  import("../alerts/push.js").then(({ unsubscribe }) => unsubscribe()).catch(() => {});
  await refresh();
}
