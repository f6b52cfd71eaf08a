"""Changing or cancelling the next scan from the patient's page, with no report."""

from datetime import date
from typing import Any
from uuid import UUID

from django.db import transaction

from lusweb.accounts.models import User
from lusweb.care.due import due_scans
from lusweb.care.orders import order_scan
from lusweb.exams.models import Patient
from lusweb.reports.next_scan import nurses_of
from lusweb.web.errors import Conflict, Refused


@transaction.atomic
def reorder(
    patient: Patient,
    physician: User,
    due_on: date | None,
    nurse: int | None,
    replaces: list[UUID] | None = None,
    **details: Any,
) -> None:
    """`replaces` is what she saw as due, so that a page left open undoes no colleague's order."""
    patient.lock()
    due = due_scans().filter(patient=patient).values_list("pk", flat=True)
    if replaces is not None and set(replaces) != set(due):
        raise Conflict("The scans that are due have changed. Close this, and look again.")
    if nurse is not None and nurse not in {each.pk for each in nurses_of(patient.service_id)}:
        raise Refused("That nurse is not in this service. Choose another, or any nurse.")
    order_scan(patient, physician, due_on, nurse=nurse, **details)
