"""Ordering the next scan. `due.py` says what has become of each order."""

from datetime import date, datetime, time
from typing import Any

from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.exams.models import Patient
from lusweb.exams.patients import visits
from lusweb.exams.protocols import DEFAULT_PROTOCOL
from lusweb.reports.models import Addendum, Report


def start_of(day: date) -> datetime:
    """Days are the install's, wherever the physician's or the nurse's clock is."""
    return timezone.make_aware(datetime.combine(day, time.min))


def follow_signature(report: Report, addendum: Addendum | None, author: User, **_: Any) -> None:
    """One that says nothing of the next scan leaves whatever is due as it is."""
    if addendum and addendum.entered_in_error:
        report.orders.update(withdrawn_at=addendum.created_at)
    elif signed := (addendum or report).content.get("next_scan"):
        due_on = date.fromisoformat(signed["due"])
        details = {"protocol": signed["protocol"], "note": signed["note"], "nurse": signed["nurse"]}
        order_scan(report.exam.patient, author, due_on, report=report, **details)


def order_scan(
    patient: Patient,
    physician: User,
    due_on: date | None,
    *,
    report: Report | None = None,
    protocol: str = "",
    note: str = "",
    nurse: int | None = None,
) -> None:
    """With no day, it orders that there be no further scan."""
    last = report.exam if report else visits(patient).order_by("-scanned_at").first()
    # It replaces its own report's orders or, with no report, all. A scan time may have been corrected.
    replaced = report.orders if report else patient.scanorders
    times = replaced.values_list("last_scanned_at", flat=True)
    order = patient.scanorders.create(
        author=physician,
        report=report,
        last_scanned_at=max([last.scanned_at if last else patient.created_at, *times]),
        due_on=due_on,
        counts_from=due_on and max(timezone.now(), start_of(due_on)),
        protocol=protocol or (last.protocol if last else DEFAULT_PROTOCOL),
        note=note,
        nurse_id=nurse,
    )
    record(physician, "scan.ordered" if due_on else "scan.cancelled", patient, order=order.pk)
