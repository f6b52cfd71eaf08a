"""What is waiting to be read, most urgent first, and why."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from functools import reduce
from operator import or_
from typing import Any
from uuid import UUID

from django.db.models import (
    Count,
    DurationField,
    Exists,
    ExpressionWrapper,
    F,
    OuterRef,
    Q,
    QuerySet,
)
from django.utils import timezone

from lusweb.accounts.models import Role, Service, User
from lusweb.analysis import triage
from lusweb.analysis.visibility import may_see_predictions
from lusweb.exams.models import TO_READ, URGENT, Clip, Correction, Exam, Patient
from lusweb.exams.patients import matching

FILTERS = ("waiting", "urgent", "overdue", "mine", "signed", "withdrawn")
MINUTE = timedelta(minutes=1)


def overdue() -> Q:
    def limit(target: str) -> Any:
        return ExpressionWrapper(F(f"service__{target}") * MINUTE, DurationField())

    late = [
        Q(priority=priority, waiting_since__lt=timezone.now() - limit(target))
        for priority, target in enumerate(Service.BY_PRIORITY)
    ]
    return reduce(or_, late)


def worklist(physician: User, show: str = "waiting", text: str = "") -> QuerySet[Exam]:
    now = timezone.now()
    ours = {"service_id__in": physician.services(Role.PHYSICIAN)}
    exams = with_late_work(Exam.objects.filter(**ours))
    exams = exams.select_related("service", "patient", "operator", "claimed_by").defer(
        "history", "not_scanned"
    )
    if text:
        exams = exams.filter(patient__in=Patient.objects.filter(matching(text), **ours))
    if show == "signed":
        return exams.filter(signed_at__isnull=False).order_by("-signed_at")
    if show == "withdrawn":
        return exams.filter(withdrawn_at__isnull=False).order_by("-withdrawn_at")
    chosen = {
        "waiting": Q(),
        "urgent": Q(priority__gte=URGENT),
        "overdue": overdue(),
        "mine": Q(claimed_by=physician, claimed_until__gt=now),
    }
    waiting = exams.filter(chosen[show], waiting_since__isnull=False)
    return waiting.order_by("-priority", "waiting_since")


@dataclass(frozen=True)
class Row:
    exam: Exam
    reasons: list[str]
    clips_ready: int
    clips_expected: int


def rows(user: User, exams: list[Exam]) -> list[Row]:
    clips = Clip.objects.filter(exam__in=[exam.pk for exam in exams])
    arrived = _count_by_exam(clips.filter(replaces=None))
    to_read = _count_by_exam(clips.filter(TO_READ))
    ready = _count_by_exam(clips.filter(TO_READ, anonymised__isnull=False))
    by_model = triage.reasons(exams)
    return [
        Row(
            exam=exam,
            reasons=_reasons(user, exam, by_model),
            clips_ready=ready[exam.pk],
            clips_expected=to_read[exam.pk] + exam.clips_missing(arrived[exam.pk]),
        )
        for exam in exams
    ]


def _count_by_exam(clips: QuerySet[Clip]) -> Counter[UUID]:
    return Counter(dict(clips.values_list("exam_id").annotate(Count("pk"))))


def next_exam(physician: User, after: Exam) -> Any:
    """The id of the first exam that nobody else is reading."""
    free = Q(claimed_until=None) | Q(claimed_until__lt=timezone.now()) | Q(claimed_by=physician)
    return (
        worklist(physician).filter(free).exclude(pk=after.pk).values_list("pk", flat=True).first()
    )


def with_late_work(exams: QuerySet[Exam]) -> QuerySet[Any]:
    """Why each signed exam is waiting again: `has_late_clip`, and `has_late_correction`."""
    is_signed, unreported = Q(signed_at__isnull=False), Q(exam=OuterRef("pk"), is_reported=False)
    return exams.annotate(
        has_late_clip=Q(is_signed, Exists(Clip.objects.to_read().filter(unreported))),
        has_late_correction=Q(is_signed, Exists(Correction.objects.filter(unreported))),
    )


def reasons(user: User, exam: Any) -> list[str]:
    """The exam comes from `with_late_work`."""
    return _reasons(user, exam, triage.reasons([exam]))


def _reasons(user: User, exam: Any, by_model: dict[UUID, list[str]]) -> list[str]:
    found = [str(exam.news2)]
    if exam.worried:
        found.append("The nurse is worried")
    if exam.raised_by_model and may_see_predictions(user, exam)(None):
        found += by_model[exam.pk]
    if exam.has_late_clip:
        found.append("A clip arrived after signing")
    if exam.has_late_correction:
        found.append("Corrected after signing")
    return found
