"""Who is told of what. The sweeper works it out from the rows, so no act can forget to tell, no
crash loses an alert, and nothing that a nurse sends waits for one."""

from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from lusweb.accounts.models import Role, User
from lusweb.care.alerts.models import MAIL_QUEUE, PUSH_QUEUE, Alert, AlertDelivery, Subscription
from lusweb.care.conversation.messages import physicians_of
from lusweb.care.conversation.models import Message
from lusweb.care.due import due_scans
from lusweb.care.instructions import ESCALATE_AFTER, unanswered_urgent
from lusweb.care.models import ScanOrder
from lusweb.exams.models import EMERGENCY, URGENT, Exam
from lusweb.reading.worklist import overdue
from lusweb.reports.models import Notice

Kind = Alert.Kind
NEWS_FOR = timedelta(days=1)  # What is older, as after an upgrade or a restore, is not told.
ONE_BURST = timedelta(minutes=15)
KEPT = timedelta(days=30)
# Whom each is for. It is checked again at delivery, as roles may change meanwhile.
ROLES: dict[str, tuple[str, ...]] = {
    Kind.EMERGENCY: (Role.PHYSICIAN,),
    Kind.URGENT: (Role.PHYSICIAN,),
    Kind.OVERDUE: (Role.PHYSICIAN, Role.ADMIN),
    Kind.REPLY: (Role.PHYSICIAN,),
    Kind.FINDING: (Role.NURSE,),
    Kind.INSTRUCTION: (Role.NURSE,),
    Kind.SCAN_TODAY: (Role.NURSE,),
    Kind.MESSAGE: (Role.NURSE,),
    Kind.UNANSWERED: (Role.NURSE, Role.PHYSICIAN),
    Kind.UNDELIVERED: (Role.ADMIN, Role.PHYSICIAN),
    Kind.UNFILED: (Role.NURSE,),
}


def raise_alerts() -> None:
    """This runs every few seconds, so it looks no further while there is no way to reach anybody."""
    if settings.EMAIL_HOST or Subscription.objects.exists():
        _of_sick_patients()
        _of_notices()
        _of_messages()
        _of_orders()


def raise_overdue() -> None:
    for exam in _untold_exams(Kind.OVERDUE).filter(overdue()).select_related("service"):
        if exam.due_at and exam.due_at > timezone.now() - NEWS_FOR:
            tell(Kind.OVERDUE, exam, exam.waiting_since, Q())


def forget_old_deliveries() -> None:
    long_ago = timezone.now() - KEPT
    AlertDelivery.objects.filter(created_at__lt=long_ago).delete()
    Alert.objects.filter(exam=None, created_at__lt=long_ago).delete()


def _untold_exams(*kinds: str) -> QuerySet[Exam]:
    told = Alert.objects.filter(
        exam=OuterRef("pk"), kind__in=kinds, since=OuterRef("waiting_since")
    )
    return Exam.objects.filter(~Exists(told), waiting_since__isnull=False)


def _untold(rows: QuerySet[Any], *kinds: str) -> QuerySet[Any]:
    told = Alert.objects.filter(exam=OuterRef("exam"), kind__in=kinds, since=OuterRef("created_at"))
    return rows.filter(~Exists(told), created_at__gt=timezone.now() - NEWS_FOR)


def _of_sick_patients() -> None:
    """One that gets worse is told of again. One that is corrected down to urgent is not."""
    for exam in _untold_exams(Kind.EMERGENCY).filter(priority=EMERGENCY):
        tell(Kind.EMERGENCY, exam, exam.waiting_since, Q())
    for exam in _untold_exams(Kind.URGENT, Kind.EMERGENCY).filter(priority=URGENT):
        tell(Kind.URGENT, exam, exam.waiting_since, Q())


def _of_notices() -> None:
    for notice in _untold(Notice.objects.filter(seen=False), Kind.FINDING, Kind.INSTRUCTION):
        kind = Kind.FINDING if notice.kind == Notice.Kind.URGENT else Kind.INSTRUCTION
        tell(kind, notice.exam, notice.created_at, Q(pk=notice.exam.operator_id))
    missed = unanswered_urgent().filter(created_at__lt=timezone.now() - ESCALATE_AFTER)
    for notice in _untold(missed, Kind.UNANSWERED):
        whom = Q(memberships__role=Role.NURSE) | Q(pk=notice.author_id)
        tell(Kind.UNANSWERED, notice.exam, notice.created_at, whom)


def _of_messages() -> None:
    unread = Message.objects.filter(read_at=None)
    for message in _untold(unread, Kind.MESSAGE, Kind.REPLY):
        exam, at = message.exam, message.created_at
        just_before = unread.filter(exam=exam, to=message.to_id, created_at__gt=at - ONE_BURST)
        if just_before.filter(created_at__lt=at).exists():
            whom = Q(pk__in=[])  # They have been told, and have yet to look.
        elif message.to_id:
            whom = Q(pk=message.to_id)
        else:
            involved = [physician.pk for physician in physicians_of(exam)]
            whom = Q(pk__in=involved) if involved else Q()
        kind = Kind.MESSAGE if message.to_id else Kind.REPLY
        tell(kind, exam, at, whom & ~Q(pk=message.author_id))


def _of_orders() -> None:
    """A scan for a later day is on her Home when that day begins. One for today may never be seen."""
    new = due_scans().filter(alert=None, created_at__gt=timezone.now() - NEWS_FOR)
    for order in new.filter(created_at__date__gte=F("due_on")):
        whom = Q(pk=order.nurse_id) if order.has_nurse else Q()
        tell(Kind.SCAN_TODAY, order, order.created_at, whom)


@transaction.atomic
def tell(kind: str, subject: Exam | ScanOrder, since: datetime | None, whom: Q) -> None:
    """`whom` chooses among those of the subject's service who have a role that this kind is for."""
    assert since  # Only an exam that waits is told of.
    of: dict[str, Any] = {"exam" if isinstance(subject, Exam) else "order": subject}
    alert, is_new = Alert.objects.get_or_create(kind=kind, since=since, **of)
    if is_new:
        ours = Q(memberships__service=subject.service_id, memberships__role__in=ROLES[kind])
        for user in User.objects.filter(ours & whom).distinct():
            queue_deliveries(alert, user)


def queue_deliveries(alert: Alert, user: User) -> None:
    for subscription in user.subscriptions.all():
        alert.deliveries.create(user=user, queue=PUSH_QUEUE, subscription=subscription)
    # `escalation` mails of an unanswered finding, and goes on doing so.
    if settings.EMAIL_HOST and user.email and alert.kind != Kind.UNANSWERED:
        alert.deliveries.create(user=user, queue=MAIL_QUEUE)
