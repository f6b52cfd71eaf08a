"""Receiving an exam. Its vitals come first, so it is on the worklist before any of its clips."""

import secrets
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.core.errors import Conflict
from lusweb.exams.models import Exam, Patient

WORRIED_PRIORITY, MODEL_PRIORITY = 2, 1


def priority_of(exam: Exam) -> int:
    """The highest of what the vitals, the nurse and the model say: none can lower another."""
    return max(
        exam.news2.level, WORRIED_PRIORITY * exam.worried, MODEL_PRIORITY * exam.raised_by_model
    )


@transaction.atomic
def submit_exam(*, pk: UUID, patient: Patient, nurse: User, **details: Any) -> tuple[Exam, bool]:
    """The exam, and whether it is new. Sent again, it is left as it was first received."""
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
