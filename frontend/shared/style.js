import { h } from "./dom.js";

/** For a module that is loaded only when it is needed, and brings its own styles. @param {string} name under /static/ */
export function loadStyle(name) {
  const href = `/static/${name}`;
  if (!document.querySelector(`link[href="${href}"]`))
    document.head.append(h("link", { rel: "stylesheet", href }));
}
