import { embedded } from "../shared/dom.js";

/** A path under /api/, of the service that this page is about. @param {string} path */
export const inService = (path) => `services/${embedded("service")}/${path}`;
