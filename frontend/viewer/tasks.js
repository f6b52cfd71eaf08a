// The tasks that have curves and heatmaps. A clip opens on the first that has an answer for it.

/** @type {Task[]} */
export const TASKS = [
  {
    name: "b_lines",
    label: "B-line model",
    keyFrameLabel: "Worst frame",
    curve: { column: "b_lines", label: "Any B-lines" },
    otherCurves: [
      { column: "grade_0", label: "Grade 0", color: "#8b9aa6", dash: "dot" },
      { column: "grade_1", label: "Grade 1", color: "#6cc8e6", dash: "dash" },
      { column: "grade_2", label: "Grade 2", color: "#c9a6ff", dash: "dashdot" },
      { column: "grade_3", label: "Grade 3", color: "#ff9d94", dash: "longdash" },
    ],
    heatColumn: "b_lines",
    hasAnswer: ({ grade }) => grade !== null,
  },
  {
    name: "view",
    label: "View model",
    keyFrameLabel: "Deciding frame",
    curve: { column: "pleural", label: "Pleural view" },
    otherCurves: [],
    hasAnswer: ({ view }) => Boolean(view),
  },
];
