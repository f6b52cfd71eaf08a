"""Opening an exam claims it, so that colleagues see who is reading. A claim locks nobody out."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.exams.models import Exam
from lusweb.reading.models import Answer

LASTS = timedelta(minutes=5)  # An open page renews it.


@transaction.atomic
def claim(exam: Exam, physician: User, *, take_over: bool) -> None:
    exam.lock()
    if exam.waiting_since and (take_over or exam.reader in (None, physician)):
        exam.touch(claimed_by=physician, claimed_until=timezone.now() + LASTS)


@transaction.atomic
def release(exam: Exam, physician: User) -> None:
    exam.lock()
    if exam.claimed_by_id == physician.pk:
        exam.touch(claimed_by=None, claimed_until=None)


def also_reading(exam: Exam, physician: User) -> list[str]:
    """Colleagues who have written or answered something here, and not signed it."""
    unsigned = Answer.objects.filter(
        clip__in=exam.clips.to_read().filter(is_reported=False),
        source=Answer.Source.CLINICAL,
        is_current=True,
    )
    ids = {
        *exam.drafts.values_list("physician", flat=True),
        *unsigned.values_list("reader", flat=True),
    }
    return sorted(map(str, User.objects.filter(pk__in=ids - {physician.pk})))
