"""Model against physician, and physician against physician, as counts that lead back to clips."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from django.db.models import Case, F, OuterRef, Q, QuerySet, Subquery, Value, When

from inference.metrics import weighted_kappa, with_intervals
from inference.scales import COVERAGE_SCALE, GRADES, PLEURAL
from lusweb.reviews.models import Answer

CLASSES = (*(f"Grade {grade}" for grade in range(GRADES)), "Pleural")
FEW_CLIPS, FEW_PATIENTS = 50, 10
MATRICES = ("blind", "unblind", "physicians")


def said_class(answer: Answer) -> int | None:
    return GRADES if answer.view == PLEURAL else answer.grade


def _class(prefix: str) -> Case:
    return Case(
        When(**{f"{prefix}view": PLEURAL}, then=Value(GRADES)),
        default=F(f"{prefix}grade"),
        output_field=Answer._meta.get_field("grade"),
    )


def readers_answers() -> QuerySet[Answer]:
    """Physicians' own calls on whole clips. Imported labels are not those."""
    whole = Answer.objects.filter(first_frame=None, scale=COVERAGE_SCALE)
    return whole.filter(Q(view=PLEURAL) | Q(grade__isnull=False)).exclude(
        source=Answer.Source.IMPORTED
    )


def with_classes(answers: QuerySet[Answer]) -> Any:
    return answers.annotate(said=_class(""), called=_class("against__"))


def pairs(matrix: str, answers: QuerySet[Answer]) -> Any:
    """Answers with `said`, and with `called`: the model's call, or an earlier reader's."""
    if matrix == "physicians":
        # An adjudicator has seen the others' answers.
        own = Q(is_current=True) & ~Q(source=Answer.Source.ADJUDICATION)
        earlier = readers_answers().filter(
            own, clip=OuterRef("clip"), reader_id__lt=OuterRef("reader_id")
        )
        first = (
            earlier.annotate(said=_class(""))
            .order_by("reader_id", "-created_at")
            .values("said")[:1]
        )
        found = answers.filter(own).annotate(said=_class(""), called=Subquery(first))
    else:  # A blind answer counts even if the reader changed it on seeing the model's.
        found = with_classes(
            answers.filter(Q(blind=True) if matrix == "blind" else Q(blind=False, is_current=True))
        )
    return found.filter(called__isnull=False)


def agreement(rows: Iterable[tuple[Any, int, int]]) -> dict[str, Any]:
    """From (patient, said, called) rows. Kappa is on the grades, where both gave one."""
    tally, size = Counter(rows), len(CLASSES)
    numbers: dict[Any, int] = {}
    patients = np.array([numbers.setdefault(patient, len(numbers)) for patient, _, _ in tally], int)
    cells = np.array([said * size + called for _, said, called in tally], int)
    counts = np.array(list(tally.values()), float)

    def confusion(weights: Any) -> Any:
        return np.bincount(cells, weights * counts, size**2).reshape(size, size)

    def kappa(weights: Any) -> dict[str, float]:
        return {"kappa": weighted_kappa(confusion(weights)[:GRADES, :GRADES])}

    return {
        "counts": confusion(1).astype(int).tolist(),
        "answers": tally.total(),
        "patients": len(numbers),
        "kappa": with_intervals(kappa, patients)["kappa"] if tally else None,
        "is_small": tally.total() < FEW_CLIPS or len(numbers) < FEW_PATIENTS,
    }
