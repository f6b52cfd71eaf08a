import { api } from "../shared/api.js";
import { badge, button, h, note } from "../shared/dom.js";
import { jobList, onSubmit, postFiles } from "./parts.js";

/** @param {any} job @param {any[]} all */
function result(job, all) {
  const { counts, problems } = job.result;
  const isWaiting =
    job.terms.preview && !all.some((other) => other.terms.confirms === job.id && !other.failure);
  const unlisted = (counts["left out"] ?? 0) - problems.length;
  return [
    h(
      "p",
      { class: "actions" },
      Object.entries(counts).map(([name, count]) =>
        badge(name === "left out" ? "warn" : "info", `${name}: ${count}`),
      ),
    ),
    problems.length > 0 &&
      note(
        "warn",
        h(
          "ul",
          { class: "long", tabIndex: 0 },
          problems.map((/** @type {string} */ text) => h("li", {}, text)),
        ),
        unlisted > 0 && `And ${unlisted} more.`,
      ),
    isWaiting &&
      h(
        "div",
        {},
        button(
          problems.length ? "Import the rest" : "Import",
          () => api("POST", `jobs/${job.id}/confirm/`).then(refresh),
          "primary",
        ),
      ),
    !job.terms.preview &&
      job.kind === "archive" &&
      h("small", {}, "The clips are analysed in the background. Sprints shows how many are done."),
  ];
}

const refresh = jobList(
  ["archive", "patients"],
  (job) => `${job.terms.preview ? "Preview" : "Import"} of ${job.terms.name}`,
  result,
);
onSubmit("terms", (form) => postFiles("imports/", form).then(refresh));
