// The nurses who have used this phone, their PINs, and the local session of whoever has it now.
// No patient is named here.

const ACCOUNTS = "lusweb-accounts";
const LOCAL_SESSION = "lusweb-session";
const SIGNING_OUT = "lusweb-signing-out";
const HANDOVER = "lusweb-handover";
const HOUR_MS = 3600 * 1000;
const PIN_IDLE_MS = HOUR_MS;
const PIN_SESSION_MS = 12 * HOUR_MS;
const PIN_ROUNDS = 200_000;
const MOST_WRONG_PINS = 5;

/** @returns {Account[]} */
export const accounts = () => JSON.parse(localStorage[ACCOUNTS] ?? "[]");

/** @param {number | undefined} user */
export const accountOf = (user) => accounts().find((each) => each.user === user);

/** @param {Account} account */
export const isUnverified = (account) => account.user < 0;

/** @param {number} user */
export function forgetAccount(user) {
  localStorage[ACCOUNTS] = JSON.stringify(accounts().filter((each) => each.user !== user));
}

/** @param {Account} account what it leaves out is kept */
export function saveAccount(account) {
  const others = accounts().filter((each) => each.user !== account.user);
  localStorage[ACCOUNTS] = JSON.stringify([{ ...accountOf(account.user), ...account }, ...others]);
}

/** @param {string} pin @param {string} salt */
async function hashOf(pin, salt) {
  const encoder = new TextEncoder();
  const key = await crypto.subtle.importKey("raw", encoder.encode(pin), "PBKDF2", false, ["deriveBits"]);
  const method = { name: "PBKDF2", hash: "SHA-256", salt: encoder.encode(salt), iterations: PIN_ROUNDS };
  return btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.deriveBits(method, key, 256))));
}

/** @param {Account} account @param {string} pin */
export async function setPin(account, pin) {
  const salt = crypto.randomUUID();
  saveAccount({ ...account, pin: { salt, hash: await hashOf(pin, salt), wrong: 0 } });
}

/** Throws unless this is her PIN. Too many wrong ones remove it. @param {number} user @param {string} pin */
export async function checkPin(user, pin) {
  const account = accountOf(user);
  const gone = "This PIN no longer works. Nothing is lost: sign in, or record a visit under your own name.";
  if (!account?.pin) throw new Error(gone);
  // The try is counted first, so that closing the page does not give it back.
  const wrong = account.pin.wrong + 1;
  const left = MOST_WRONG_PINS - wrong;
  saveAccount({ ...account, pin: left ? { ...account.pin, wrong } : undefined });
  if ((await hashOf(pin, account.pin.salt)) !== account.pin.hash)
    throw new Error(left ? `Wrong PIN. Tries left: ${left}.` : gone);
  saveAccount({ ...account, pin: { ...account.pin, wrong: 0 } });
}

/** A clock that is put back must not lengthen a session. @returns {LocalSession | undefined} */
export function localSession() {
  /** @type {LocalSession | null} */ const session = JSON.parse(localStorage[LOCAL_SESSION] ?? "null");
  if (session && Math.abs(Date.now() - session.activeAt) < session.idleMs && Date.now() < session.endsAt)
    return session;
  endLocalSession();
  return undefined;
}

export const endLocalSession = () => localStorage.removeItem(LOCAL_SESSION);

/** @param {LocalSession} session */
const saveLocalSession = (session) => localStorage.setItem(LOCAL_SESSION, JSON.stringify(session));

export function noteActivity() {
  const session = localSession();
  if (session) saveLocalSession({ ...session, activeAt: Date.now() });
}

/** The session ends when the server would end the login, whether or not there is a signal. @param {NurseHome} home */
export function unlockByLogin({ user, username, name, services, login_idle_s, login_left_s }) {
  saveAccount({ user, username, name, services });
  const before = localSession();
  saveLocalSession({
    user,
    byLogin: true,
    activeAt: before?.user === user ? before.activeAt : Date.now(),
    idleMs: login_idle_s * 1000,
    endsAt: Date.now() + login_left_s * 1000,
  });
}

/** The server may still hold somebody else's login, which must not be used. @param {number} user */
export function unlockByPin(user) {
  beginSignOut();
  saveLocalSession({
    user,
    byLogin: false,
    activeAt: Date.now(),
    idleMs: PIN_IDLE_MS,
    endsAt: Date.now() + PIN_SESSION_MS,
  });
}

/** With no signal, the server's login is ended at the next chance. */
export function beginSignOut() {
  localStorage[SIGNING_OUT] = "yes";
  localStorage[HANDOVER] = crypto.randomUUID();
}
/** Changes whenever the phone changes hands, in any tab. */
export const lastHandover = () => localStorage[HANDOVER];
export const isSigningOut = () => SIGNING_OUT in localStorage;
export const finishSignOut = () => localStorage.removeItem(SIGNING_OUT);
