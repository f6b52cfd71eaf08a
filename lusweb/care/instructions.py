"""What a nurse has yet to see, do or acknowledge."""

from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.reports.models import Notice
from lusweb.reports.notice_states import OWED, SENT, is_of_withdrawn_report, retakes, with_states

ESCALATE_AFTER = timedelta(minutes=15)  # and again, each time that this much more has passed


def unanswered_urgent() -> QuerySet[Notice]:
    """The withdrawal of an urgent report is urgent too, and is chased in its place."""
    waiting = Notice.objects.filter(kind=Notice.Kind.URGENT, acknowledged_at=None)
    return waiting.exclude(is_of_withdrawn_report())


def notices_for_home(nurse: User, services: list[UUID]) -> list[Notice]:
    """What she has not seen, the retakes that she owes, and what a colleague has missed."""
    ours = Q(exam__service_id__in=services)
    hers = ours & Q(exam__operator=nurse)
    parts = (
        Notice.objects.filter(hers, seen=False),
        retakes().filter(hers, retake_state=OWED),
        unanswered_urgent().filter(ours, created_at__lt=timezone.now() - ESCALATE_AFTER),
    )
    ids = [pk for part in parts for pk in part.order_by().values_list("pk", flat=True)]
    notices = with_states(Notice.objects.filter(pk__in=ids).order_by("-kind", "created_at"))
    return [notice for notice in notices if notice.state != SENT]


@transaction.atomic
def acknowledge(notice: Notice, nurse: User, reply: str = "") -> None:
    """A colleague's acknowledgement ends the chasing. The exam's own nurse must still see it."""
    notice.exam.touch()
    row = Notice.objects.filter(pk=notice.pk)
    if row.filter(acknowledged_at=None).update(
        acknowledged_by=nurse, acknowledged_at=timezone.now()
    ):
        record(nurse, "notice.acknowledged", notice)
    if nurse.pk == notice.exam.operator_id:
        row.update(seen=True)
    if reply and row.filter(kind=Notice.Kind.RETAKE, reply="").update(reply=reply):
        notice.exam.touch(revise=True)  # It changes the limitations that a signature would state.
        record(nurse, "notice.declined", notice)
