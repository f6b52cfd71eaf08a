// A clip's file, which can be read while it arrives. It comes in pieces of under a second each, so that
// the clips of an exam share a slow link, though a browser opens only six connections.
import { ApiError, request } from "../shared/api.js";

const [FIRST_BYTES, LEAST_BYTES, MOST_BYTES] = [2 ** 15, 2 ** 13, 2 ** 23];
const PIECE_MS = 600;
const MOST_AT_ONCE = 4; // so that an answer that she saves finds a free connection
const LONGEST_WAIT_MS = 3000; // behind other pieces, one of which may hang
const [FIRST_SILENCE_MS, LONGEST_SILENCE_MS] = [8000, 64_000];
/** Each piece under way, and whether somebody is waiting for a picture from it. @type {Map<Promise<void>, boolean>} */
const underWay = new Map();

/** Those that wait for the link, in the order in which they came. @type {Set<(value?: unknown) => void>} */
const waiting = new Set();

function admitNext() {
  const [admit] = waiting;
  if (!admit || underWay.size >= MOST_AT_ONCE || [...underWay.values()].includes(true)) return;
  waiting.delete(admit);
  admit();
  setTimeout(admitNext); // By then its piece is under way.
}

const turn = () =>
  new Promise((admit) => {
    waiting.add(admit);
    setTimeout(() => (waiting.delete(admit), admit(undefined)), LONGEST_WAIT_MS);
    admitNext();
  });

/** Fires "progress". Nothing is fetched unless somebody waits for it. */
export class Download extends EventTarget {
  /** @type {Record<string, string>} */ headers = {};
  size = Infinity;
  arrived = 0;
  /** Its exam has been left, so the link is for the next. */ isAbandoned = false;
  #bytes = new Uint8Array();
  #nextBytes = 2 * FIRST_BYTES;
  #silenceMs = FIRST_SILENCE_MS;
  /** @type {string | null} */ #version = null;
  /** @type {Promise<void> | undefined} */ #piece;
  #path;

  /** @param {string} path */
  constructor(path) {
    super();
    this.#path = path;
  }

  get isWhole() {
    return this.arrived >= this.size;
  }

  /**
   * Other pieces give way to one that is pressing. If the link fails, the next call goes on from there.
   * @param {number} start @param {number} end
   */
  async read(start, end, isPressing = false) {
    while (this.arrived < Math.min(end, this.size)) {
      if (!isPressing && !this.#piece) await turn();
      if (this.isWhole) break;
      if (this.isAbandoned) throw new Error("It is no longer needed.");
      /** @type {Promise<void>} */
      const piece = (this.#piece ??= this.#fetchUnlessSilent(
        isPressing ? end - this.arrived : this.#nextBytes,
      ).finally(() => (underWay.delete(piece), (this.#piece = undefined), admitNext())));
      underWay.set(piece, isPressing || Boolean(underWay.get(piece)));
      await Promise.race([piece, new Promise((go) => this.addEventListener("progress", go, { once: true }))]);
    }
    return this.#bytes.subarray(start, end);
  }

  whole = () => this.read(0, Infinity);

  /**
   * A phone that changes network leaves its connections open and silent. Such a piece is given up, and
   * `read` asks again, with more patience in case the server is only slow.
   * @param {number} wanted
   */
  async #fetchUnlessSilent(wanted) {
    const silence = new AbortController();
    let timer = 0;
    const listen = () => (clearTimeout(timer), (timer = setTimeout(() => silence.abort(), this.#silenceMs)));
    this.addEventListener("progress", listen);
    listen();
    try {
      await this.#fetchPiece(wanted, silence.signal);
    } catch (error) {
      if (!silence.signal.aborted) throw error;
      this.#silenceMs = Math.min(2 * this.#silenceMs, LONGEST_SILENCE_MS);
    } finally {
      clearTimeout(timer);
      this.removeEventListener("progress", listen);
    }
  }

  /** @param {number} wanted in bytes @param {AbortSignal} signal */
  async #fetchPiece(wanted, signal) {
    const [start, began] = [this.arrived, performance.now()];
    const length = Math.min(Math.max(wanted, start ? LEAST_BYTES : FIRST_BYTES), MOST_BYTES);
    const asked = { ...this.headers, Range: `bytes=${start}-${start + length - 1}` };
    const { headers, status, body } = await request("GET", this.#path, undefined, asked, signal);
    if (start && headers.get("ETag") !== this.#version) throw new Error("It has been anonymised again.");
    if (!start) {
      this.#version = headers.get("ETag");
      this.size = Number(headers.get("Content-Range")?.split("/")[1] ?? headers.get("Content-Length"));
      this.#bytes = new Uint8Array(this.size);
    }
    await this.#take(/** @type {ReadableStream} */ (body), status === 206 ? start : 0); // A proxy may drop the range.
    const inTime = Math.round((length * PIECE_MS) / (performance.now() - began));
    this.#nextBytes = Math.max(Math.min(inTime, 8 * length), 2 * FIRST_BYTES);
  }

  /** @param {ReadableStream<Uint8Array>} body @param {number} at */
  async #take(body, at) {
    const reader = body.getReader();
    for (;;) {
      const { value } = await reader.read().catch(() => Promise.reject(new ApiError(0, null)));
      if (!value) return;
      this.#bytes.set(value, at);
      this.arrived = Math.max(this.arrived, (at += value.length));
      this.dispatchEvent(new Event("progress"));
    }
  }
}

/** A clip that waits for its frames stands still, which must not pass for a lung that does. @param {Download} file */
export const arrivalText = ({ isWhole, arrived, size }) =>
  isWhole ? "" : `still arriving: ${Math.floor((100 * arrived) / size)}%`;
