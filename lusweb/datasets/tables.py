"""The rows of an export. Every column is named here, so nothing else can slip into one."""

from typing import Any

from lusweb.analysis.models import Run
from lusweb.datasets.labels import standing_label
from lusweb.datasets.pseudonyms import Pseudonyms
from lusweb.reviews.models import Answer

CLIP_COLUMNS = (
    *("clip", "file_name", "patient", "exam", "split", "day", "protocol", "zone", "position"),
    *("superseded", "frames", "duration_s"),
    *("model_view", "model_pleural_probability", "view_model"),
    *("model_grade", "model_b_line_probability", "model_scale", "b_line_model", "model_abstained"),
    *(
        "label_view",
        "label_grade",
        "label_scale",
        "label_unreadable",
        "label_source",
        "label_readers",
    ),
)
FINDINGS = (
    *("source", "is_current", "blind", "first_frame", "last_frame", "view", "grade", "scale"),
    *("unreadable", "wrong_zone", "b_line_count", "sliding", "effusion", "consolidation"),
    *("heatmap_plausible", "seconds"),
)
ANSWER_COLUMNS = (
    *("clip", "order", "reader", *FINDINGS),
    *("shown_view", "shown_grade", "shown_view_model", "shown_b_line_model", "agreed"),
)
FRAME_LABEL_COLUMNS = ("label_view", "label_grade")


def clip_row(run: Run, answers: list[Answer], names: Pseudonyms) -> list[Any]:
    clip, exam, said, label = run.clip, run.clip.exam, run.prediction, standing_label(answers)
    name, answer = names.name("clip", clip.pk), label.answer
    return [
        *(
            name,
            f"clips/{name}.mp4",
            names.name("patient", exam.patient_id),
            names.name("exam", exam.pk),
        ),
        *(names.split(exam.patient_id), names.day(exam.patient_id, exam.scanned_at)),
        *(exam.protocol, clip.zone, exam.position, clip.superseded_by_id is not None),
        *(run.facts["frames"], run.facts["duration_s"]),
        *(said.view, said.pleural_probability, said.view_model),
        *(said.grade, said.b_line_probability, said.scale, said.b_line_model, said.abstained),
        *((answer.view, answer.grade, answer.scale, answer.unreadable) if answer else [None] * 4),
        *(label.source, label.readers),
    ]


def answer_row(answer: Answer, order: int, names: Pseudonyms) -> list[Any]:
    shown = answer.shown
    agreed = None
    if shown and shown.view and answer.is_complete and answer.first_frame is None:
        agreed = (answer.view, answer.grade) == (shown.view, shown.grade)
    return [
        *(names.name("clip", answer.clip_id), order, names.name("reader", answer.reader_id)),
        *(getattr(answer, name) for name in FINDINGS),
        *((shown.view, shown.grade, shown.view_model, shown.b_line_model) if shown else [None] * 4),
        agreed,
    ]


def frame_labels(answers: list[Answer]) -> dict[int, tuple[str, int | None]]:
    """Each reader's latest word on a frame stands, where the readers agree."""
    by_frame: dict[int, dict[int, tuple[str, int | None]]] = {}
    for answer in answers:
        if answer.is_current and answer.first_frame is not None:
            for frame in range(answer.first_frame, (answer.last_frame or 0) + 1):
                by_frame.setdefault(frame, {})[answer.reader_id] = answer.view, answer.grade
    said = {frame: set(readers.values()) for frame, readers in by_frame.items()}
    return {frame: labels.pop() for frame, labels in said.items() if len(labels) == 1}
