// Tells the server when someone is at work, and takes the page off the screen once its login has ended.
import { api } from "./api.js";

const check = () =>
  api("GET", "me/").catch(({ status }) => {
    if (status === 401) location.replace(`/login/?next=${encodeURIComponent(location.pathname)}`);
  });

setInterval(check, 45_000);
document.addEventListener("visibilitychange", () => document.hidden || check());
addEventListener("pageshow", ({ persisted }) => persisted && check());
