// Telling colleagues who is reading an exam.
import { api } from "../shared/api.js";
import { room } from "./room.js";

const RENEW_MS = 2 * 60 * 1000;

export const claim = () => api("POST", `exams/${room.examId}/claim/`, { take_over: false });
export const takeOver = () => api("POST", `exams/${room.examId}/claim/`, { take_over: true });

export function release() {
  if (room.examId) api("DELETE", `exams/${room.examId}/claim/`).catch(() => {}); // It also runs out.
}

export function keepClaimed() {
  addEventListener("pagehide", release);
  setInterval(() => document.hidden || claim().catch(() => {}), RENEW_MS);
}
