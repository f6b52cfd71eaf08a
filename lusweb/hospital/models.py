from typing import Any, Self
from uuid import UUID

from django.db import models
from django.db.models import Q

from lusweb.accounts.models import Service, User
from lusweb.care.models import ScanOrder
from lusweb.exams.models import Clip, Exam, Patient
from lusweb.jobs.outgoing import Outgoing
from lusweb.jobs.work import PUT_OFF
from lusweb.reports.models import Report
from lusweb.storage.models import Record
from lusweb.storage.secrets import decrypt


class Link(Record):
    """A system that a service's signed reports are sent to. `kinds.py` has the kinds."""

    service = models.ForeignKey(Service, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=8)
    is_on = models.BooleanField(default=False)
    settings = models.JSONField(default=dict)
    encrypted = models.JSONField(default=dict)  # its credentials, by name

    class Meta:
        constraints = [models.UniqueConstraint(fields=["service", "kind"], name="one_link_a_kind")]

    @property
    def values(self) -> dict[str, Any]:
        """Its settings with its credentials, for connecting."""
        return self.settings | {name: decrypt(each) for name, each in self.encrypted.items()}


class Delivery(Outgoing):
    """One report on its way over one link. It is queued again whenever there is more to send."""

    TASK = "deliver_report"

    link = models.ForeignKey(Link, models.CASCADE, related_name="deliveries")
    report = models.ForeignKey(Report, models.CASCADE, related_name="deliveries")
    delivered_at = models.DateTimeField(null=True)
    left_out = models.ManyToManyField(Clip, related_name="+")  # They follow once they may.
    sent = models.ManyToManyField(Clip, related_name="+")  # These cannot be taken back.

    class Meta(Outgoing.Meta):
        constraints = [models.UniqueConstraint(fields=["report", "link"], name="one_delivery")]

    @property
    def service_id(self) -> UUID:
        return self.link.service_id

    @classmethod
    def waiting_in(cls, queue: str) -> models.QuerySet[Self]:
        """First tries go first, or one service's dead PACS would hold up another's reports."""
        is_retry = models.ExpressionWrapper(Q(stage=PUT_OFF), models.BooleanField())
        return super().waiting_in(queue).order_by(is_retry, "lease_until")

    def announce(self) -> None:
        self.report.exam.touch()


class Device(Record):
    """A scanner that may fetch a service's worklist and send it clips."""

    service = models.ForeignKey(Service, models.CASCADE, related_name="+")
    name = models.CharField(max_length=80)
    ae_title = models.CharField("AE title", max_length=16)
    # It must match each of these that is given, and one must be.
    address = models.GenericIPAddressField(null=True, blank=True)
    certificate = models.TextField(blank=True, max_length=20_000)
    # Who scans with it, where an order names nobody.
    nurse = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    last_seen_at = models.DateTimeField(null=True)


class Study(Record):
    """What a scanner sent from one visit, under one study's UID and one patient's name."""

    service = models.ForeignKey(Service, models.PROTECT, related_name="+")
    key = models.CharField(max_length=64, db_index=True)  # a hash of that UID and that name
    device_name = models.CharField(max_length=80)
    scanned_at = models.DateTimeField()
    # The name, record number and date of birth that the scanner gave, while any file waits.
    tagged = models.JSONField(default=dict)
    order = models.ForeignKey(ScanOrder, models.SET_NULL, null=True, related_name="+")
    exam = models.ForeignKey(Exam, models.CASCADE, null=True, related_name="+")

    @property
    def open_exam(self) -> Exam | None:
        return self.exam if self.exam and not self.exam.withdrawn_at else None

    @property
    def patient(self) -> Patient | None:
        """Known only from its exam or its order, and never from a name."""
        if self.exam:
            return self.exam.patient if self.open_exam else None
        return self.order.patient if self.order else None

    def lock(self) -> None:
        self.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))


class Instance(Record):
    """One file of a study. Its id comes from its content.

    The row stays once it has become a clip, so that a file that is sent again is known.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="instances")
    file_name = models.CharField(max_length=42, blank=True)  # among the originals, while it waits
    sha256 = models.CharField(max_length=64)
    key = models.CharField(max_length=64, db_index=True)  # a hash of which recording it says it is
    transfer_syntax = models.CharField(max_length=64)
    frames = models.PositiveIntegerField()
    taken_at = models.DateTimeField()
    label = models.CharField(max_length=200, blank=True)  # the scanner's words, while it waits

    class Meta:
        ordering = ["taken_at", "created_at"]
        indexes = [models.Index(fields=["study"], condition=~Q(file_name=""), name="inbox")]

    @property
    def service_id(self) -> UUID:
        return self.study.service_id
