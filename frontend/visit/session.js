// Who is using the phone, and what the server last said.
import { api, ApiError, coalesced, request } from "../shared/api.js";
import { allOutgoing, forgetRoster, loadRoster, saveRoster } from "./store.js";

const SIGNING_OUT = "lusweb-signing-out";

export const session = {
  /** @type {"unknown" | "online" | "offline" | "signed-out" | "not-a-nurse"} */ link: "unknown",
  /** @type {Roster | undefined} */ roster: undefined,
  /** Never stored. @type {Home | undefined} */ home: undefined,
};

/** Fires "server" when the server may have news, and "outbox" when the outbox has changed. */
export const changes = new EventTarget();

export const refresh = coalesced(async () => {
  try {
    if (localStorage[SIGNING_OUT]) {
      await request("POST", "/logout/");
      delete localStorage[SIGNING_OUT];
    }
    session.home = /** @type {Home} */ (await api("GET", "visit/"));
    session.roster = await saveRoster(session.home);
    session.link = "online";
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.status === 403 && !localStorage[SIGNING_OUT]) await forgetRoster();
    session.link = error.status === 401 ? "signed-out" : error.status === 403 ? "not-a-nurse" : "offline";
    if (session.link !== "offline") session.home = undefined;
    session.roster = await loadRoster();
  }
  changes.dispatchEvent(new Event("server"));
});

export async function ownOutgoing() {
  const own = (await allOutgoing()).filter((entry) => entry.user === session.roster?.user);
  return own.sort((one, other) => one.startedAt.localeCompare(other.startedAt));
}

/** With no signal, the server's login is ended at the next chance. */
export async function signOut() {
  localStorage[SIGNING_OUT] = "yes";
  session.home = session.roster = undefined;
  await forgetRoster();
  await refresh();
}

/** A sign-out that could not be sent must not end the next person's login. */
export const forgetPendingSignOut = () => delete localStorage[SIGNING_OUT];
