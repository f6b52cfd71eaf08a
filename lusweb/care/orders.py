"""Ordering the next scan. `due.py` says what has become of each order."""

from datetime import date
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.care.due import due_scans, start_of
from lusweb.exams.models import Patient
from lusweb.exams.patients import visits
from lusweb.exams.protocols import DEFAULT_PROTOCOL
from lusweb.reports.models import Addendum, Report
from lusweb.reports.next_scan import nurses_of
from lusweb.web.errors import Conflict, Refused


def follow_signature(report: Report, addendum: Addendum | None, author: User) -> None:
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


@transaction.atomic
def reorder(
    patient: Patient,
    physician: User,
    due_on: date | None,
    nurse: int | None,
    replaces: list[UUID] | None = None,
    **details: Any,
) -> None:
    """With no report. `replaces` is what she saw as due, so that she undoes no colleague's order."""
    patient.lock()
    due = due_scans().filter(patient=patient).values_list("pk", flat=True)
    if replaces is not None and set(replaces) != set(due):
        raise Conflict("The scans that are due have changed. Close this, and look again.")
    if nurse is not None and nurse not in {each.pk for each in nurses_of(patient.service_id)}:
        raise Refused("That nurse is not in this service. Choose another, or any nurse.")
    order_scan(patient, physician, due_on, nurse=nurse, **details)
