"""The standing summary that the team keeps of a patient."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.care.models import Summary
from lusweb.exams.models import Patient
from lusweb.web.errors import Conflict

FIELDS = ("diagnosis", "medication", "allergies", "dry_weight_kg", "phone")


def summaries_of(patients: Iterable[UUID]) -> dict[UUID, Summary]:
    newer = Summary.objects.filter(patient=OuterRef("patient"), version__gt=OuterRef("version"))
    current = Summary.objects.filter(~Exists(newer), patient__in=patients)
    return {summary.patient_id: summary for summary in current.select_related("author")}


@transaction.atomic
def save_summary(patient: Patient, by: User, version: int, **changes: Any) -> Summary:
    """`version` is of the summary that was typed over. Fields that are not given stay."""
    patient.lock()
    last = patient.summaries.order_by("version").last() or Summary(version=0)
    before = {name: getattr(last, name) for name in FIELDS}
    changed = [name for name, value in changes.items() if value != before[name]]
    if last.version and not changed:
        return last
    if version != last.version:
        raise Conflict("A colleague has changed this summary meanwhile. Nothing was overwritten.")
    record(by, "summary.changed", patient, fields=",".join(changed))
    return patient.summaries.create(author=by, version=version + 1, **before | changes)
