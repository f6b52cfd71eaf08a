"""The only ways that a view, a media route or a socket gets hold of patient data."""

from uuid import UUID

from lusweb.accounts.access import lookup, require, services_of
from lusweb.accounts.models import User
from lusweb.exams.models import Clip, Exam, Patient
from lusweb.web.errors import Refused


def service_for_new_patient(user: User, named: UUID | None, *roles: str) -> UUID:
    services = services_of(user, *roles)
    if len(services) > 1 and named is None:
        raise Refused("Say which of your services this patient belongs to.")
    require(user, service_id := named or services[0], *roles)
    return service_id


def get_patient(user: User, pk: UUID, *roles: str) -> Patient:
    return lookup(Patient.objects.filter(erased_at=None), user, pk, *roles)


def get_exam(user: User, pk: UUID, *roles: str) -> Exam:
    related = Exam.objects.select_related("patient", "service", "operator", "claimed_by")
    return lookup(related, user, pk, *roles)


def get_clip(user: User, pk: UUID, *roles: str) -> Clip:
    return lookup(Clip.objects.select_related("exam"), user, pk, *roles)
