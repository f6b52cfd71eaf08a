"""The one place that decides who may see what a model said."""

from collections.abc import Callable
from functools import cache
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from lusweb.accounts.models import Role, User
from lusweb.analysis.models import Blinding, Unblinding
from lusweb.exams.models import Clip, Exam


def withheld_clips(user: User) -> QuerySet[Clip]:
    """The clips on which a physician still owes a blind answer, whatever other role she holds."""
    answered = Exists(Unblinding.objects.filter(reader=user, clip=OuterRef("pk")))
    asked = Exists(Blinding.objects.filter(reader=user, clip=OuterRef("pk")))
    hers = Clip.objects.filter(exam__service_id__in=user.services(Role.PHYSICIAN))
    # As an admin, she must be able to export and hand over what a colleague has read.
    is_read = Q(is_reported=True) | Q(exam__waiting_since=None)
    is_open_to_admin = Q(is_read, exam__service_id__in=user.services(Role.ADMIN))
    return hers.filter(asked | Q(~answered, ~is_open_to_admin, exam__blind=True))


def may_see_predictions(user: User, exam: Exam) -> Callable[[Clip | None], bool]:
    """Only an admin or a physician, and not while she owes a blind answer.

    Ask the result about one of the exam's clips, or about None for the exam as a whole.
    """
    if not user.has_role(exam.service_id, Role.PHYSICIAN):
        return lambda clip: user.has_role(exam.service_id, Role.ADMIN)

    @cache
    def withheld() -> set[UUID]:
        return set(withheld_clips(user).filter(exam=exam).values_list("pk", flat=True))

    return lambda clip: clip.pk not in withheld() if clip else not exam.blind


def could_see_as_admin(user: User, clip: Clip) -> bool:
    """Whether this clip was there while she was an admin and no physician. That is not blind."""
    periods = user.unblinded_periods.filter(service_id=clip.service_id)
    return periods.filter(created_at__gte=clip.created_at).exists()
