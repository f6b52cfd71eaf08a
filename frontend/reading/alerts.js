// What holds for the whole exam, and must be known before it is read.
import { focusReport } from "../reports/report.js";
import { api } from "../shared/api.js";
import { ask, button, byId, h, note, redraw } from "../shared/dom.js";
import { identity } from "../shared/format.js";
import { takeOver } from "./claim.js";
import { room } from "./room.js";

/** @param {Patient} patient */
async function moveTo(patient) {
  const { exam } = room.reading;
  if (!(await ask("File this exam under this patient?", h("p", {}, identity(patient)), "File it"))) return;
  await api("POST", `exams/${exam.id}/move/`, { patient: patient.id });
}

/** @param {Reading} reading */
const likelyPatients = ({ exam, likely_patients }) =>
  note(
    "warn",
    h("p", {}, "The nurse typed this patient in without signal, and it may be someone who is already known."),
    likely_patients.map((patient) =>
      h(
        "p",
        { class: "actions" },
        identity(patient),
        button("This is the patient…", () => moveTo(patient)),
      ),
    ),
    button("It is a new patient…", () => moveTo(exam.patient)),
  );

/** @param {Reading} reading */
function sinceSigning({ exam, clips }) {
  const late = clips.filter((clip) => clip.is_late && clip.to_read).map((clip) => clip.zone);
  const isCorrected = exam.corrections.some((correction) => correction.awaits_addendum);
  if (!late.length && !isCorrected) return;
  return note(
    "warn",
    late.length > 0 && `Clips that came after signing: ${late.join(", ")}. `,
    isCorrected && "The nurse has corrected this exam since it was signed. ",
    "The exam stays on the worklist until an addendum covers this. ",
    !room.amending && button("Begin the addendum", focusReport),
  );
}

/** @param {Reading} reading */
function ofExam(reading) {
  const { exam, clips, signed, other_reader, also_reading, likely_patients } = reading;
  if (exam.withdrawn_at)
    return note("bad", "The nurse has withdrawn this exam. It is not to be read or signed.");
  const waiting = exam.expected_clips - clips.filter((clip) => !clip.replaces).length;
  const writing = also_reading.filter((name) => name !== other_reader);
  return [
    !signed && likely_patients.length > 0 && likelyPatients(reading),
    signed && sinceSigning(reading),
    other_reader &&
      note(
        "warn",
        `${other_reader} is reading this exam. Your answers are kept apart from theirs. `,
        button("Take over", takeOver),
      ),
    writing.length > 0 && note("info", `Colleagues with unsigned work on this exam: ${writing.join(", ")}.`),
    waiting > 0 && note("info", `Clips still on the nurse’s phone: ${waiting}.`),
  ];
}

export const drawAlerts = () => redraw(byId("alerts"), ofExam(room.reading));
