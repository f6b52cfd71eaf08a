import { coalesced } from "./api.js";

const RETRY_MS = 2000;

/**
 * Call `onChange` when an exam changes, and after every reconnection, since news may have been missed.
 * @param {string} path under /ws/ @param {(news?: News) => unknown} onChange
 * @returns {() => void} stops listening
 */
export function listen(path, onChange) {
  /** @type {WebSocket} */ let socket;
  let timer = 0;
  const connect = () => {
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/${path}`);
    socket.onopen = () => onChange();
    socket.onmessage = ({ data }) => onChange(JSON.parse(data));
    socket.onclose = () => {
      onChange(); // It may be a sign-out, which the page should show.
      timer = setTimeout(connect, RETRY_MS * (1 + Math.random()));
    };
  };
  connect();
  return () => {
    clearTimeout(timer);
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
  };
}

/** However busy the service is, leave a pause between fetches. @param {() => Promise<unknown>} fetchIt @param {number} pauseMs */
export const calmly = (fetchIt, pauseMs) =>
  coalesced(() => fetchIt().then(() => new Promise((resolve) => setTimeout(resolve, pauseMs))));
