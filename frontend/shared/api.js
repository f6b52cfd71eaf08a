const TIMEOUT_MS = 90_000;

export class ApiError extends Error {
  /** @param {number} status 0 if there was no answer @param {any} body */
  constructor(status, body) {
    const known = { 0: "No connection.", 401: "You are signed out. Sign in again." }[status];
    super(known ?? body?.detail ?? "The server had a problem. Try again.");
    this.status = status;
    this.body = body;
  }

  /** Whether sending the same again later may work. */
  get isPassing() {
    return [0, 401, 408, 429].includes(this.status) || this.status >= 500;
  }
}

let activeAt = Date.now();

/** A page's entry module calls this, so that the server knows when someone is at work. */
export function watchActivity() {
  for (const kind of ["pointerdown", "keydown", "wheel"])
    addEventListener(kind, () => (activeAt = Date.now()), { capture: true, passive: true });
}

/** Pages fetch by themselves, which must not keep a login alive. */
const idleSeconds = () => String(Math.max(Math.round((Date.now() - activeAt) / 1000), 0));

const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

/**
 * @param {string} method @param {string} path
 * @param {BodyInit} [body] @param {Record<string, string>} [headers]
 * @param {AbortSignal} [signal] in place of the time limit
 */
export async function request(method, path, body, headers = {}, signal) {
  const isLong = path.endsWith("/video/") || body instanceof FormData;
  const response = await fetch(path, {
    method,
    body,
    headers: { "X-CSRFToken": csrfToken(), "X-Idle-Seconds": idleSeconds(), ...headers },
    signal: signal ?? AbortSignal.timeout(isLong ? 40 * TIMEOUT_MS : TIMEOUT_MS),
    keepalive: method === "DELETE",
  }).catch(() => {
    throw new ApiError(0, null);
  });
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => null));
  return response;
}

/** @param {string} method @param {string} path under /api/ @param {unknown} [data] @returns {Promise<any>} */
export async function api(method, path, data) {
  const json = { "Content-Type": "application/json" };
  const response = await request(method, `/api/${path}`, JSON.stringify(data), data ? json : {});
  const text = await response.text().catch(() => {
    throw new ApiError(0, null);
  });
  return text ? JSON.parse(text) : null;
}

/**
 * One run at a time. Calls made during a run are answered by one more, so the last always counts.
 * @param {() => Promise<unknown>} job
 */
export function coalesced(job) {
  /** @type {Promise<unknown>} */ let running = Promise.resolve();
  /** @type {Promise<unknown> | null} */ let waiting = null;
  const start = () => {
    waiting = null;
    return (running = job());
  };
  return () => (waiting ??= running.then(start, start));
}
