"""Receiving an exam. Its vitals come first, so it is on the worklist before any of its clips."""

import secrets
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from lusweb.accounts.models import Role, User
from lusweb.audit.log import record
from lusweb.exams.access import get_patient, service_for_new_patient
from lusweb.exams.models import Exam, Patient
from lusweb.exams.patients import certain_match, save_patient
from lusweb.exams.waiting import priority_of
from lusweb.web.errors import Conflict


@transaction.atomic
def receive_exam(
    *,
    pk: UUID,
    nurse: User,
    patient: UUID,
    new_patient: dict[str, Any] | None = None,
    recorded_by: int | None = None,
    **details: Any,
) -> tuple[Exam, bool]:
    """The exam, and whether it is new. Sent again, it is left as it was first received."""
    if recorded_by not in (None, nurse.pk):
        raise Conflict("Somebody else recorded this exam. It is sent when they sign in.")
    if new_patient:  # Two of her requests may bring the same one at once.
        User.objects.select_for_update(no_key=True).get(pk=nurse.pk)
    hers = Exam.objects.filter(operator=nurse, service_id__in=nurse.services(Role.NURSE))
    if sent_before := hers.filter(pk=pk).first():
        return sent_before, False
    if new_patient and not Patient.objects.filter(pk=patient).exists():
        found = _match_or_add(patient, nurse, **new_patient)
    else:
        found = get_patient(nurse, patient, Role.NURSE)
    details["patient_typed_offline"] = bool(new_patient) and found.pk == patient
    return submit_exam(pk=pk, patient=found, nurse=nurse, **details)


def _match_or_add(pk: UUID, nurse: User, service: UUID | None = None, **typed: Any) -> Patient:
    """A doubt never holds the exam up: the patient is added, and the pages name who they may be."""
    service_id = service_for_new_patient(nurse, service, Role.NURSE)
    identity = typed["name"], typed["birth_date"], typed.get("identifier", "")
    new = Patient(pk=pk, service_id=service_id, added_by=nurse)
    return certain_match(service_id, *identity) or save_patient(new, by=nurse, **typed)


@transaction.atomic
def submit_exam(*, pk: UUID, patient: Patient, nurse: User, **details: Any) -> tuple[Exam, bool]:
    patient.lock()
    exam, is_new = Exam.objects.get_or_create(
        pk=pk,
        defaults={
            "service": patient.service,
            "patient": patient,
            "operator": nurse,
            "spo2_scale_2": patient.spo2_scale_2,
            "blind": secrets.randbelow(100) < patient.service.blind_percent,
            "waiting_since": timezone.now(),
            **details,
        },
    )
    if is_new:
        exam.touch(priority=priority_of(exam))
        record(nurse, "exam.submitted", exam)
    elif exam.operator_id != nurse.pk or exam.service_id != patient.service_id:
        raise Conflict("This exam id is already in use.")
    return exam, is_new
