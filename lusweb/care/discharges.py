"""Ending a patient's care. Nothing is deleted or hidden, and a waiting exam is still read."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.care.models import Discharge, ScanOrder
from lusweb.exams.models import Patient
from lusweb.exams.patients import visits


def discharges_in_force() -> QuerySet[Discharge]:
    since = OuterRef("created_at")
    scanned = visits(OuterRef("patient")).filter(scanned_at__gt=since)
    ordered = ScanOrder.objects.filter(
        patient=OuterRef("patient"), created_at__gt=since, withdrawn_at=None, due_on__isnull=False
    )
    return Discharge.objects.filter(~Exists(scanned), ~Exists(ordered), undone_at=None)


@transaction.atomic
def discharge(patient: Patient, by: User, reason: str) -> None:
    patient.lock()
    if not discharges_in_force().filter(patient=patient).exists():
        patient.discharges.create(author=by, reason=reason)
        record(by, "patient.discharged", patient)


@transaction.atomic
def undo_discharge(patient: Patient, by: User) -> None:
    """The scans that it had ended are due again."""
    patient.lock()
    if discharges_in_force().filter(patient=patient).update(undone_at=timezone.now()):
        record(by, "discharge.undone", patient)
