import { api } from "../shared/api.js";
import { toast } from "../shared/dom.js";

/** Ask first, since a browser would show a refusal as a page of JSON. @param {string} path under /api/ */
export async function download(path) {
  await api("GET", `${path}?check=true`);
  toast("The download is starting.");
  location.assign(`/api/${path}`);
}
