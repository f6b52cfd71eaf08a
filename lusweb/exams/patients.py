"""Finding, adding and changing patients."""

from datetime import date, timedelta
from difflib import SequenceMatcher
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.exams.folding import fold
from lusweb.exams.models import Exam, Patient

ON_LIST_FOR = timedelta(days=60)


def fold_identifier(identifier: str) -> str:
    return fold(identifier).replace(" ", "")


def matching(text: str) -> Q:
    """Every word is somewhere in the name, or the whole is the record number."""
    by_name = Q(*(Q(folded_name__contains=word) for word in fold(text).split()[:8]))
    return by_name | Q(folded_identifier=fold_identifier(text)) if by_name else Q(pk=None)


def likely_duplicates(
    service_id: UUID, name: str, birth_date: date, identifier: str
) -> list[Patient]:
    """The same record number, the same name, or a similar name with the same date of birth."""
    folded, number = fold(name), fold_identifier(identifier)
    suspects = Q(birth_date=birth_date) | Q(folded_name=folded)
    if number:
        suspects |= Q(folded_identifier=number)

    def is_alike(other: Patient) -> bool:
        one, two = (sorted(each.split()) for each in (folded, other.folded_name))
        similar = SequenceMatcher(None, " ".join(one), " ".join(two)).ratio() > 0.75
        shorter = set(one) <= set(two) or set(two) <= set(one)
        return similar or shorter or (bool(number) and other.folded_identifier == number)

    return list(filter(is_alike, Patient.objects.filter(suspects, service_id=service_id)[:500]))


def certain_match(service_id: UUID, name: str, birth_date: date, identifier: str) -> Patient | None:
    """The only one born that day with that name, whose record number does not say otherwise."""
    words, number = sorted(fold(name).split()), fold_identifier(identifier)
    matches = [
        other
        for other in Patient.objects.filter(service_id=service_id, birth_date=birth_date)
        if sorted(other.folded_name.split()) == words
        and (not number or other.folded_identifier in ("", number))
    ]
    return matches[0] if len(matches) == 1 else None


def likely_patients(exam: Exam) -> list[Patient]:
    """Others whom a patient typed offline may be. The exam can then be moved to one of them."""
    patient = exam.patient
    if not exam.patient_typed_offline or exam.signed_at or not patient.birth_date:
        return []
    alike = likely_duplicates(exam.service_id, patient.name, patient.birth_date, patient.identifier)
    return [other for other in alike if other != patient and other.birth_date]


def visits(patient: Any) -> QuerySet[Exam]:
    return Exam.objects.filter(patient=patient, kind=Exam.Kind.CLINICAL, withdrawn_at=None)


def own_list(nurse: User, services: list[UUID]) -> QuerySet[Patient]:
    """The patients whom this nurse has lately scanned or added."""
    since = timezone.now() - ON_LIST_FOR
    scanned = Exam.objects.filter(operator=nurse, created_at__gt=since).values("patient_id")
    added = Patient.objects.filter(added_by=nurse, created_at__gt=since).values("pk")
    mine = Patient.objects.filter(Q(pk__in=scanned) | Q(pk__in=added), service_id__in=services)
    return mine.exclude(birth_date=None).order_by("folded_name")


@transaction.atomic
def save_patient(patient: Patient, *, by: User, **changes: Any) -> Patient:
    is_new = patient._state.adding
    if not is_new:
        patient.lock()
    changed = [name for name, value in changes.items() if getattr(patient, name) != value]
    for name in changed:
        setattr(patient, name, changes[name])
    patient.folded_name = fold(patient.name)
    patient.folded_identifier = fold_identifier(patient.identifier)
    # Only what changed, so that an edit never undoes a withdrawal of consent made meanwhile.
    patient.save(update_fields=None if is_new else [*changed, "folded_name", "folded_identifier"])
    record(by, "patient.added" if is_new else "patient.changed", patient, fields=",".join(changed))
    if "research_consent" in changed:
        record(by, "consent.given" if patient.research_consent else "consent.withdrawn", patient)
    return patient
