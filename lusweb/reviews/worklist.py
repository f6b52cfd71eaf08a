"""What is waiting to be read, most urgent first, and why."""

from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from lusweb.accounts.models import Role, User
from lusweb.analysis import triage
from lusweb.analysis.visibility import may_see_predictions
from lusweb.exams.models import READ_WITHIN, Exam
from lusweb.exams.patients import matching

FILTERS = ("waiting", "urgent", "overdue", "mine", "signed")


def overdue() -> Q:
    late = [
        Q(priority=p, waiting_since__lt=timezone.now() - limit)
        for p, limit in enumerate(READ_WITHIN)
    ]
    return reduce(or_, late)


def worklist(physician: User, show: str = "waiting", text: str = "") -> QuerySet[Exam]:
    now = timezone.now()
    exams = Exam.objects.filter(service_id__in=physician.services(Role.PHYSICIAN))
    exams = exams.select_related("patient", "operator", "claimed_by")
    if text:
        exams = exams.filter(matching(text, "patient__"))
    if show == "signed":
        return exams.filter(signed_at__isnull=False).order_by("-signed_at")
    chosen = {
        "waiting": Q(),
        "urgent": Q(priority__gte=2),
        "overdue": overdue(),
        "mine": Q(claimed_by=physician, claimed_until__gt=now),
    }
    waiting = exams.filter(chosen[show], waiting_since__isnull=False)
    return waiting.order_by("-priority", "waiting_since")


def next_exam(physician: User, after: Exam) -> Any:
    """The id of the first exam that nobody else is reading."""
    free = Q(claimed_until=None) | Q(claimed_until__lt=timezone.now()) | Q(claimed_by=physician)
    return (
        worklist(physician).filter(free).exclude(pk=after.pk).values_list("pk", flat=True).first()
    )


def has_late_clip(exam: Exam) -> bool:
    return bool(exam.signed_at and exam.waiting_since)


def reasons(user: User, exam: Exam) -> list[str]:
    found = [str(exam.news2)]
    if exam.worried:
        found.append("The nurse is worried")
    if exam.raised_by_model and may_see_predictions(user, exam)(None):
        found.append(triage.REASON)
    if has_late_clip(exam):
        found.append("A clip arrived after signing")
    return found
