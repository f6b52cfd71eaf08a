"""Model against physician, and physician against physician, as counts that lead back to clips."""

from collections import Counter
from collections.abc import Iterable
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import (
    Case,
    Exists,
    F,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Value,
    When,
)

from inference.evaluation.metrics import weighted_kappa, with_intervals
from inference.tasks.b_lines import B_LINES
from inference.tasks.scales import COVERAGE_SCALE, GRADES, PLEURAL
from inference.tasks.view import VIEW
from lusweb.analysis.predictions import has_prediction, predicted
from lusweb.reading.models import Answer
from lusweb.reports.findings import describe
from lusweb.research.labels import CLINICAL, FINAL, final_answers

CLASSES = (*(f"Grade {grade}" for grade in range(GRADES)), "Pleural")
FEW_CLIPS, FEW_PATIENTS = 50, 10
MATRICES = ("blind", "unblind", "physicians")


def said_class(answer: Answer) -> int | None:
    return GRADES if answer.view == PLEURAL else answer.grade


def _readers_class() -> Case:
    return _class(Q(view=PLEURAL), F("grade"))


def _models_class() -> Case:
    is_pleural = has_prediction(VIEW, "against", label=VIEW.labels.index(PLEURAL))
    return _class(is_pleural, predicted(B_LINES, "label", "against"))


def _class(is_pleural: Any, grade: Any) -> Case:
    return Case(When(is_pleural, then=Value(GRADES)), default=grade, output_field=IntegerField())


def readers_answers() -> QuerySet[Answer]:
    """Physicians' own calls on whole clips. Imported labels are not those."""
    whole = Answer.objects.filter(first_frame=None, scale=COVERAGE_SCALE)
    return whole.filter(Q(view=PLEURAL) | Q(grade__isnull=False)).exclude(
        source=Answer.Source.IMPORTED
    )


def with_classes(answers: QuerySet[Answer]) -> Any:
    return answers.annotate(said=_readers_class(), called=_models_class())


def _blind_calls(answers: QuerySet[Answer]) -> QuerySet[Answer]:
    """A reader's last word before she saw the model's, even if she then signed another."""
    hers = Q(clip=OuterRef("clip"), reader=OuterRef("reader"), source=CLINICAL, first_frame=None)
    later = Answer.objects.filter(hers, blind=True, created_at__gt=OuterRef("created_at"))
    signed = final_answers().filter(hers, created_at__gte=OuterRef("created_at"))
    changed_since = Q(source=CLINICAL) & Exists(signed) & ~Exists(later)
    return answers.filter(FINAL | changed_since, blind=True)


def _seeing_calls(answers: QuerySet[Answer]) -> Any:
    """To repeat a blind call, as when adding a comment, is not to make another."""
    hers = {"clip": OuterRef("clip"), "reader": OuterRef("reader"), "source": OuterRef("source")}
    repeated = with_classes(readers_answers()).filter(**hers, blind=True, said=OuterRef("said"))
    return with_classes(answers.filter(FINAL, blind=False)).filter(~Exists(repeated))


def pairs(matrix: str, answers: QuerySet[Answer]) -> Any:
    """Answers with `said`, and with `called`: the model's call, or an earlier reader's."""
    if matrix == "physicians":
        # An adjudicator has seen the others' answers.
        own = FINAL & ~Q(source=Answer.Source.ADJUDICATION)
        earlier = readers_answers().filter(
            own, clip=OuterRef("clip"), reader_id__lt=OuterRef("reader_id")
        )
        first = (
            earlier.annotate(said=_readers_class())
            .order_by("reader_id", "-created_at")
            .values("said")[:1]
        )
        found = answers.filter(own).annotate(said=_readers_class(), called=Subquery(first))
    elif matrix == "blind":
        found = with_classes(_blind_calls(answers))
    else:
        found = _seeing_calls(answers)
    return found.filter(called__isnull=False)


def answers_in_words(clips: list[UUID]) -> dict[UUID, list[dict[str, Any]]]:
    """For each clip, the physicians' answers that the figures count."""
    whole = Answer.objects.filter(clip__in=clips, first_frame=None)
    counted = Q(pk__in=_blind_calls(readers_answers().filter(clip__in=clips))) | FINAL
    answers = whole.filter(counted).exclude(source=Answer.Source.IMPORTED)
    found: dict[UUID, list[dict[str, Any]]] = {clip: [] for clip in clips}
    for answer in answers.annotate(is_final=FINAL).select_related("reader").order_by("created_at"):
        said = said_class(answer)
        found[answer.clip_id].append(
            {
                "reader": str(answer.reader),
                "said": "Unreadable" if said is None else CLASSES[said],
                "findings": describe(answer),
                "source": answer.source,
                "blind": answer.blind,
                "is_final": answer.is_final,
                "heatmap_plausible": answer.heatmap_plausible,
            }
        )
    return found


def agreement(rows: Iterable[tuple[Any, int, int]]) -> dict[str, Any]:
    """From (patient, said, called) rows. Kappa is on the grades, where both gave one.

    `percent` is the share of all the answers on which the two said just the same.
    """
    # Sorted, so that the same patients are drawn in whatever order the database gives its rows.
    tally, size = Counter(sorted(rows)), len(CLASSES)
    numbers: dict[Any, int] = {}
    patients = np.array([numbers.setdefault(patient, len(numbers)) for patient, _, _ in tally], int)
    cells = np.array([said * size + called for _, said, called in tally], int)
    counts = np.array(list(tally.values()), float)

    def confusion(weights: Any) -> Any:
        return np.bincount(cells, weights * counts, size**2).reshape(size, size)

    def measures(weights: Any) -> dict[str, float]:
        table = confusion(weights)
        return {
            "kappa": weighted_kappa(table[:GRADES, :GRADES]),
            "percent": 100 * table.trace() / table.sum(),
        }

    found = with_intervals(measures, patients) if tally else {}
    return {
        "counts": confusion(1).astype(int).tolist(),
        "answers": tally.total(),
        "patients": len(numbers),
        "kappa": found.get("kappa"),
        "percent": found.get("percent"),
        "is_small": tally.total() < FEW_CLIPS or len(numbers) < FEW_PATIENTS,
    }
