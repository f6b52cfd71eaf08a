const RETRY_MS = 2000;

/**
 * Call `onChange` when an exam changes, and after every reconnection, since news may have been missed.
 * @param {string} path under /ws/ @param {() => unknown} onChange
 * @returns {() => void} stops listening
 */
export function listen(path, onChange) {
  /** @type {WebSocket} */ let socket;
  let timer = 0;
  const connect = () => {
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/${path}`);
    socket.onopen = socket.onmessage = () => onChange();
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
