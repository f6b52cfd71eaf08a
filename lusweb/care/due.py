"""Which scans are due. It is worked out from what happened since each order, and never stored.

An order ends only with a visit, a later order, a discharge or the withdrawal of its report. If
that visit, order or discharge is itself taken back, the scan is due again.
"""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from lusweb.accounts.models import Membership, Role
from lusweb.care.models import Discharge, ScanOrder
from lusweb.exams.patients import visits

DUE, MISSED = "due", "missed"
# For each way in which an order can end, the attribute that says when.
ENDINGS = {
    "withdrawn": "withdrawn_at",
    "done": "done_at",
    "replaced": "replaced_at",
    "discharged": "discharged_at",
}
STATES = (DUE, MISSED, *ENDINGS)


def start_of(day: date) -> datetime:
    """Days are the install's, wherever the physician's or the nurse's clock is."""
    return timezone.make_aware(datetime.combine(day, time.min))


def _endings() -> dict[str, tuple[QuerySet[Any], str]]:
    """What ends the order in the outer query, and the field that says when."""
    later = Q(patient=OuterRef("patient"), created_at__gt=OuterRef("created_at"))
    # A visit before the day counts only if the nurse says that it is this scan.
    in_time = Q(scanned_at__gte=OuterRef("counts_from"), created_at__gt=OuterRef("created_at"))
    scans = visits(OuterRef("patient")).filter(in_time | Q(scan_order=OuterRef("pk")))
    # That of an older scan, read late, takes the place of no newer one. Both are then due.
    orders = ScanOrder.objects.filter(
        later, withdrawn_at=None, last_scanned_at__gte=OuterRef("last_scanned_at")
    )
    return {
        "replaced_at": (orders, "created_at"),
        "done_at": (scans, "scanned_at"),
        "discharged_at": (Discharge.objects.filter(later, undone_at=None), "created_at"),
    }


def _orders() -> QuerySet[Any]:
    nurses = Membership.objects.filter(role=Role.NURSE, user__is_active=True)
    is_here = nurses.filter(user=OuterRef("nurse"), service=OuterRef("patient__service"))
    orders = ScanOrder.objects.exclude(due_on=None).select_related("patient", "author", "nurse")
    return orders.annotate(has_nurse=Exists(is_here)).order_by("due_on", "created_at")


def due_scans() -> QuerySet[Any]:
    """Every order that has not ended, soonest first. Without `has_nurse`, it is any nurse's."""
    not_ended = (~Exists(rows) for rows, _ in _endings().values())
    return _orders().filter(*not_ended, withdrawn_at=None)


def missed_scans(services: Iterable[UUID]) -> QuerySet[Any]:
    """Those whose day has passed, and that are still owed."""
    return due_scans().filter(patient__service__in=services, due_on__lt=timezone.localdate())


def with_endings() -> QuerySet[Any]:
    """Every order of a scan, for `state_of` and `was_missed`."""
    firsts = {
        name: Subquery(rows.order_by(when).values(when)[:1])
        for name, (rows, when) in _endings().items()
    }
    return _orders().annotate(**firsts)


def _ends(order: Any) -> dict[str, datetime]:
    return {state: at for state, name in ENDINGS.items() if (at := getattr(order, name, None))}


def state_of(order: Any) -> str:
    """Of an order from `due_scans` or `with_endings`. It is whatever ended it first."""
    if ends := _ends(order):
        return min(ends, key=ends.__getitem__)
    return MISSED if order.due_on < timezone.localdate() else DUE


def was_missed(order: Any) -> bool:
    """Its day passed with the scan still owed, whatever has happened since."""
    ended_at = min(_ends(order).values(), default=timezone.now())
    return bool(ended_at >= start_of(order.due_on + timedelta(days=1)))


def scans_due_between(service_id: UUID, first: date, last: date) -> QuerySet[Any]:
    return with_endings().filter(patient__service=service_id, due_on__range=(first, last))
