"""The scans that a nurse has ahead of her, each with all that she needs at the door with no signal."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.care.discharges import discharges_in_force
from lusweb.care.due import MISSED, due_scans, state_of
from lusweb.care.models import ScanOrder, Summary
from lusweb.care.plans import plans_of
from lusweb.care.summaries import summaries_of
from lusweb.exams.models import Exam, Patient
from lusweb.exams.patients import own_list, visits

MOST_DUE, MOST_MISSED = 500, 200


@dataclass(frozen=True)
class DueVisit:
    order: ScanOrder
    is_mine: bool
    plan: dict[str, Any] | None
    summary: Summary | None
    last_exam: Exam | None


def due_visits(nurse: User, services: list[UUID]) -> list[DueVisit]:
    """The whole team's, soonest first, so that she can stand in. A missed one is everybody's."""
    last = visits(OuterRef("patient")).order_by("-scanned_at").values("pk")[:1]
    ours = due_scans().filter(patient__service__in=services)
    ours, today = ours.annotate(last_exam=Subquery(last)), timezone.localdate()
    # Missed scans stay until they are ended, and must not crowd out today's.
    missed = list(ours.filter(due_on__lt=today).reverse()[:MOST_MISSED])
    orders = [*reversed(missed), *ours.filter(due_on__gte=today)[:MOST_DUE]]
    patients = {order.patient_id for order in orders}
    plans, summaries = plans_of(patients), summaries_of(patients)
    exams = Exam.objects.in_bulk([order.last_exam for order in orders if order.last_exam])
    return [
        DueVisit(
            order,
            not order.has_nurse or order.nurse_id == nurse.pk or state_of(order) == MISSED,
            plans.get(order.patient_id),
            summaries.get(order.patient_id),
            exams.get(order.last_exam),
        )
        for order in orders
    ]


def patients_of(nurse: User, services: list[UUID]) -> QuerySet[Patient]:
    """Those whom she has lately scanned or added, or is to scan, but for the discharged."""
    to_scan = due_scans().filter(nurse=nurse).values("patient")
    hers = Q(pk__in=own_list(nurse, services).values("pk")) | Q(pk__in=to_scan)
    in_care = Patient.objects.exclude(pk__in=discharges_in_force().values("patient"))
    return in_care.filter(hers, service__in=services).order_by("folded_name")
