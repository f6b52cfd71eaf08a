from datetime import timedelta
from typing import Self
from uuid import UUID

from django.db import models

from lusweb.accounts.models import User
from lusweb.care.models import ScanOrder
from lusweb.exams.models import Exam
from lusweb.jobs.outgoing import Outgoing
from lusweb.jobs.work import FRONT
from lusweb.storage.models import Record

PUSH_QUEUE, MAIL_QUEUE = "push", "mail"


class Subscription(Record):
    """One browser that takes one person's alerts. `endpoint` is a secret, and is never logged."""

    user = models.ForeignKey(User, models.CASCADE, related_name="subscriptions")
    endpoint = models.CharField(max_length=2000, unique=True)
    p256dh = models.CharField(max_length=100)
    auth = models.CharField(max_length=32)
    # As in a login: it stops matching when the password is changed, or access is ended or reset.
    auth_hash = models.CharField(max_length=128)


class Alert(Record):
    """That something was told. It is told once, as `since` is when its cause began."""

    class Kind(models.TextChoices):
        """The words are all that an alert says. They never say why, which may be a model's result."""

        EMERGENCY = "emergency", "An emergency exam is waiting"
        FINDING = "finding", "A physician has sent you an urgent finding"
        UNANSWERED = "unanswered", "An urgent finding has not been acknowledged"
        URGENT = "urgent", "An urgent exam is waiting"
        INSTRUCTION = "instruction", "A physician has sent you a plan or a request"
        SCAN_TODAY = "scan_today", "A physician has ordered a scan for today"
        MESSAGE = "message", "A physician has written to you"
        REPLY = "reply", "A nurse has written about an exam"
        OVERDUE = "overdue", "An exam has waited longer than its target"
        UNDELIVERED = "undelivered", "A report has not reached the hospital's system"
        UNFILED = "unfiled", "A scanner's clips are waiting in the inbox"
        TEST = "test", "This is a test: alerts reach you here"

    PRESSING = Kind.EMERGENCY, Kind.FINDING, Kind.UNANSWERED, Kind.URGENT

    kind = models.CharField(max_length=11, choices=Kind)
    exam = models.ForeignKey(Exam, models.CASCADE, null=True, related_name="alerts")
    order = models.OneToOneField(ScanOrder, models.CASCADE, null=True, related_name="alert")
    since = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["exam", "kind", "since"], name="told_once")]

    @property
    def service_id(self) -> UUID | None:
        """A test has none."""
        subject = self.exam or self.order
        return subject.service_id if subject else None


class AlertDelivery(Outgoing):
    """An alert on its way to one person: to one of their browsers or, with none named, by mail."""

    TASK = "deliver_alert"
    TRIED_FOR = timedelta(hours=12)

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="deliveries")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    subscription = models.ForeignKey(Subscription, models.CASCADE, null=True, related_name="+")

    @classmethod
    def front_of(cls, queue: str) -> list[Self]:
        """A backlog of overdue exams must not hold up an emergency."""
        waiting = cls.waiting_in(queue)
        return list(waiting.filter(alert__kind__in=Alert.PRESSING)[:FRONT] or waiting[:FRONT])
