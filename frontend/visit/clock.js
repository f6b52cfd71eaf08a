// A phone's clock may be wrong by minutes or by years, so times are taken from the server's.

const KEY = "lusweb-clock";
const SLACK_MS = 120_000; // An answer may be slow, which makes every check a little uncertain.

/** @returns {ClockCheck | undefined} */
const lastCheck = () => JSON.parse(localStorage[KEY] ?? "null") ?? undefined;

/** @param {string} serverTime */
export function checkClock(serverTime) {
  const at = Date.parse(serverTime);
  localStorage[KEY] = JSON.stringify({ errorMs: at - Date.now(), at });
}

/** @returns {Timestamp} */
export const timestamp = () => ({ phone: Date.now(), check: lastCheck() });

/** The best guess with no signal. It is never before the server was last heard. @param {Timestamp} moment */
export const likelyTime = ({ phone, check }) => (check ? Math.max(phone + check.errorMs, check.at) : phone);

export const now = () => likelyTime(timestamp());

/**
 * The true time of a timestamp, once the clock has been checked again. The clock may have been set
 * before the timestamp or after it, so either error may apply: the one that gives a possible time does.
 * @param {Timestamp} moment
 */
export function trueTime({ phone, check }) {
  const errors = [check, lastCheck()].flatMap((each) => (each ? [each.errorMs] : []));
  /** @param {number} time */
  const isPossible = (time) => time >= (check?.at ?? 0) - SLACK_MS && time <= now() + SLACK_MS;
  return errors.map((errorMs) => phone + errorMs).find(isPossible) ?? now();
}

/** As a datetime-local field holds it. @param {number} time */
export function localText(time) {
  const offsetMs = new Date(time).getTimezoneOffset() * 60_000;
  return new Date(time - offsetMs).toISOString().slice(0, 16);
}
