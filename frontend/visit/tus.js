// The client's side of tus 1.0. The server, not the phone, remembers how far a file has got.
import { ApiError, request } from "../shared/api.js";

const TUS = { "Tus-Resumable": "1.0.0" };
const LEAST_BYTES = 32 * 1024;
const MOST_BYTES = 4 * 1024 * 1024;
const AIM_MS = 2500; // A dropped link loses one chunk, so chunks are sized by time.
let chunkBytes = 2 * LEAST_BYTES;

/**
 * Resolves when the server holds the whole file as a clip.
 * @param {Blob} file @param {Record<string, string>} metadata @param {(sent: number) => unknown} onProgress
 */
export async function upload(file, metadata, onProgress) {
  const pairs = Object.entries(metadata).map(([key, value]) => `${key} ${btoa(value)}`);
  const headers = { ...TUS, "Upload-Length": String(file.size), "Upload-Metadata": pairs.join(",") };
  let answer = await request("POST", "/api/uploads/", undefined, headers);
  const address = answer.headers.get("Location") ?? "";
  for (;;) {
    // A hotel's or a carrier's page may answer in the server's place.
    const offset = Number(answer.headers.get("Upload-Offset") ?? NaN);
    if (!(offset <= file.size)) throw new ApiError(0, null);
    if (offset === file.size) return;
    await onProgress(offset);
    answer = await sendChunk(address, file, offset);
  }
}

/** @param {string} address @param {Blob} file @param {number} offset */
async function sendChunk(address, file, offset) {
  const bytes = await file.slice(offset, offset + chunkBytes).arrayBuffer();
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  const started = performance.now();
  try {
    const answer = await request("PATCH", address, bytes, {
      ...TUS,
      "Content-Type": "application/offset+octet-stream",
      "Upload-Offset": String(offset),
      "Upload-Checksum": `sha256 ${btoa(String.fromCharCode(...digest))}`,
    });
    const fitting = (bytes.byteLength * AIM_MS) / (performance.now() - started);
    chunkBytes = Math.round(Math.max(Math.min(fitting, 2 * chunkBytes, MOST_BYTES), LEAST_BYTES));
    return answer;
  } catch (error) {
    chunkBytes = LEAST_BYTES;
    // Out of step, garbled or expired: starting again finds where the server stands.
    throw error instanceof ApiError && [404, 409, 460].includes(error.status) ? new ApiError(0, null) : error;
  }
}
