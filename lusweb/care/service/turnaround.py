"""How long each exam waited for its first signature, against the target that it had."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from lusweb.accounts.models import Role, Service, User
from lusweb.analysis.visibility import withheld_clips
from lusweb.care.conversation.messages import score_of_exam
from lusweb.exams.models import SOON, Exam
from lusweb.reports.models import Report


@dataclass(frozen=True, slots=True)
class Turnaround:
    exam: UUID
    arrived_at: datetime
    priority: int | None  # None where it is withheld
    nurse: int
    signer: int | None
    score: int | None
    waited: timedelta  # so far, if it has no signer
    target: timedelta

    @property
    def is_breach(self) -> bool:
        return self.priority is not None and self.waited > self.target


def clinical_exams(service: Service) -> QuerySet[Exam]:
    return Exam.objects.filter(service=service, kind=Exam.Kind.CLINICAL, withdrawn_at=None)


def with_priority_withheld(exams: QuerySet[Exam], viewer: User) -> QuerySet[Exam]:
    """Only the model makes an exam "soon", so that, or its not being so, tells of a prediction."""
    if not viewer.services(Role.PHYSICIAN):
        return exams.none()
    return exams.filter(
        Exists(withheld_clips(viewer).filter(exam=OuterRef("pk"))), priority__lte=SOON
    )


def turnarounds(service: Service, since: datetime, viewer: User) -> list[Turnaround]:
    """Of the exams that have arrived since then, oldest first."""
    exams = clinical_exams(service).filter(created_at__gte=since)
    withheld = set(with_priority_withheld(exams, viewer).values_list("pk", flat=True))
    first = Report.objects.filter(exam=OuterRef("pk")).order_by("created_at")[:1]
    rows = exams.order_by("created_at").values_list(
        "pk",
        "created_at",
        "priority",
        "operator",
        Subquery(first.values("signer")),
        score_of_exam(),
        Subquery(first.values("created_at")),
    )
    former = list(service.former_targets.order_by("created_at"))
    changes, now = [each.created_at for each in former], timezone.now()
    targets = [
        [each.read_within(priority) for priority in range(len(Service.BY_PRIORITY))]
        for each in (*former, service)
    ]
    return [
        Turnaround(
            exam=pk,
            arrived_at=arrived_at,
            priority=None if pk in withheld else priority,
            nurse=nurse,
            signer=signer,
            score=score,
            waited=(signed_at or now) - arrived_at,
            target=targets[bisect_right(changes, signed_at or now)][priority],
        )
        for pk, arrived_at, priority, nurse, signer, score, signed_at in rows
    ]
