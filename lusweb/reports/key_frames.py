"""Which pictures a report has."""

from lusweb.analysis.predictions import summaries
from lusweb.reading.marks import M_MODE, Mark, mark_in_words
from lusweb.reading.models import Answer
from lusweb.reading.signs import DETAILS_OF
from lusweb.reports.models import KeyFrame, Report
from lusweb.reports.pictures import marked_frame


def choose_key_frames(report: Report, answers: list[Answer]) -> None:
    """Of each readable clip its key image, then each frame that was marked, then each M-mode."""
    report.key_frames.all().delete()
    for answer in answers:
        key_image = _key_image(answer)
        by_frame: dict[int, list[Mark]] = {} if key_image is None else {key_image: []}
        for mark in answer.marks:
            if mark["kind"] != M_MODE:
                by_frame.setdefault(mark["frame"], []).append(mark)
        m_modes = [(mark["frame"], [mark]) for mark in answer.marks if mark["kind"] == M_MODE]
        clip = answer.clip
        for frame, marks in (*by_frame.items(), *m_modes):
            report.key_frames.create(clip=clip, zone=clip.zone, frame=frame, marks=marks)


def _key_image(answer: Answer) -> int | None:
    """Her choice, or a frame that shows what she signed: by her own label, or by the model's."""
    if answer.key_frame is not None or answer.unreadable:
        return answer.key_frame
    as_bad = answer.clip.answers.filter(is_signed=True, grade__gte=answer.grade or 0)
    if worst := as_bad.exclude(first_frame=None).order_by("-grade").first():
        return ((worst.first_frame or 0) + (worst.last_frame or 0)) // 2
    shown = summaries(answer.shown) if answer.shown else {}
    findings = shown.get("lung_map", {}).get("findings") or {}
    for sign in DETAILS_OF:
        if getattr(answer, sign) and findings.get(sign, {}).get("present"):
            return findings[sign]["key_frame"]
    if shown.get("b_lines", {}).get("grade") is not None:
        return shown["b_lines"]["key_frame"]
    return answer.clip.anonymised.facts["frames"] // 2


def key_picture(key_frame: KeyFrame) -> bytes | None:
    return marked_frame(key_frame.clip_id, key_frame.frame, key_frame.marks)


def caption(key_frame: KeyFrame) -> str:
    where = f"{key_frame.zone}, frame {key_frame.frame + 1}"
    return ". ".join([where, *map(mark_in_words, key_frame.marks)])
