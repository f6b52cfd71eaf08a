"""Whether an instruction still holds. It is worked out from what happened since, and never stored."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When

from lusweb.clips.models import Run
from lusweb.exams.models import Clip, Exam
from lusweb.reports.models import Addendum, Notice

IN_FORCE = "in_force"
SUPERSEDED = "superseded"
WITHDRAWN = "withdrawn"
OWED = "owed"
SENT = "sent"
DECLINED = "declined"
STATES = (IN_FORCE, SUPERSEDED, WITHDRAWN, OWED, SENT, DECLINED)


def is_of_withdrawn_report() -> Q:
    in_error = Addendum.objects.filter(report=OuterRef("report"), entered_in_error=True)
    return Q(Exists(in_error)) & ~Q(part=Notice.Part.WITHDRAWAL)


def retakes() -> QuerySet[Any]:
    """Requests for a retake, each with its `retake_state`."""
    has_not_failed = Run.objects.filter(clip=OuterRef("pk")).exclude(state=Run.State.FAILED)
    sent = Clip.objects.filter(
        Exists(has_not_failed),
        exam=OuterRef("exam"),
        zone=OuterRef("zone"),
        created_at__gt=OuterRef("created_at"),
        withdrawn_at=None,
    )
    next_visit = Exam.objects.filter(
        patient=OuterRef("exam__patient"),
        scanned_at__gt=OuterRef("created_at"),
        kind=Exam.Kind.CLINICAL,
        withdrawn_at=None,
    ).exclude(pk=OuterRef("exam"))
    state = Case(
        When(Exists(sent), then=Value(SENT)),
        When(exam__withdrawn_at__isnull=False, then=Value(WITHDRAWN)),
        When(~Q(reply=""), then=Value(DECLINED)),
        When(Exists(next_visit), then=Value(SUPERSEDED)),
        default=Value(OWED),
    )
    return Notice.objects.filter(kind=Notice.Kind.RETAKE).annotate(retake_state=state)


class Plan(NamedTuple):
    notice: UUID
    patient: UUID
    kind: str
    signed_at: datetime
    scanned_at: datetime


def plans_in_force(patients: Iterable[UUID]) -> dict[UUID, Plan]:
    """Each patient's one plan. That of an older scan, read late, takes over only if it is urgent."""
    signed = Notice.objects.filter(exam__patient__in=patients, part=Notice.Part.PLAN)
    rows = signed.exclude(is_of_withdrawn_report()).values_list(
        "pk", "exam__patient", "kind", "created_at", "scanned_at"
    )
    in_force: dict[UUID, Plan] = {}
    for row in rows:
        plan = Plan._make(row)
        last = in_force.get(plan.patient, plan)
        if plan.scanned_at >= last.scanned_at or plan.kind == Notice.Kind.URGENT:
            in_force[plan.patient] = plan
    return in_force


def with_states(rows: QuerySet[Notice]) -> list[Notice]:
    """The notices, each with its `state`, in the same few queries however many they are."""
    notices = list(rows.select_related("exam__patient", "author", "acknowledged_by"))
    these = Q(pk__in=[notice.pk for notice in notices])
    settled = dict(retakes().filter(these).values_list("pk", "retake_state"))
    withdrawn = Notice.objects.filter(these, is_of_withdrawn_report()).values_list("pk", flat=True)
    settled |= dict.fromkeys(withdrawn, WITHDRAWN)
    plans = plans_in_force({notice.exam.patient_id for notice in notices})
    for notice in notices:
        notice.state = settled.get(notice.pk) or _state_given(
            plans.get(notice.exam.patient_id), notice
        )
    return notices


def _state_given(plan: Plan | None, notice: Notice) -> str:
    """An urgent finding that was sent on its own is no plan, and no plan takes its place."""
    if plan and notice.part == Notice.Part.PLAN:
        return IN_FORCE if plan.notice == notice.pk else SUPERSEDED
    if plan and notice.part == Notice.Part.ADDENDUM:
        return IN_FORCE if plan.signed_at < notice.created_at else SUPERSEDED
    return IN_FORCE
