"""The only ways that a view, a media route or a socket gets hold of patient data."""

from uuid import UUID

from lusweb.accounts.access import lookup
from lusweb.accounts.models import User
from lusweb.exams.models import Clip, Exam, Patient


def get_patient(user: User, pk: UUID, *roles: str) -> Patient:
    return lookup(Patient.objects.filter(erased_at=None), user, pk, *roles)


def get_exam(user: User, pk: UUID, *roles: str) -> Exam:
    related = Exam.objects.select_related("patient", "service", "operator", "claimed_by")
    return lookup(related, user, pk, *roles)


def get_clip(user: User, pk: UUID, *roles: str) -> Clip:
    return lookup(Clip.objects.select_related("exam"), user, pk, *roles)
