from typing import Any
from uuid import UUID

from django.db import models
from django.db.models import Q
from django.utils import timezone

from lusweb.accounts.models import Service
from lusweb.exams.models import Clip, Exam, Patient
from lusweb.jobs.outgoing import Outgoing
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

    class Meta(Outgoing.Meta):
        constraints = [models.UniqueConstraint(fields=["report", "link"], name="one_delivery")]

    @property
    def service_id(self) -> UUID:
        return self.link.service_id

    def announce(self) -> None:
        self.report.exam.touch()


class Device(Record):
    """A scanner that may fetch a service's worklist and send it clips."""

    service = models.ForeignKey(Service, models.CASCADE, related_name="+")
    name = models.CharField(max_length=80)
    ae_title = models.CharField("AE title", max_length=16)
    # It must match each of these that is given, and one must be.
    address = models.GenericIPAddressField(null=True)
    certificate = models.TextField(blank=True, max_length=20_000)
    last_seen_at = models.DateTimeField(null=True)


class Study(Record):
    """What a scanner sent under one study's UID and one patient's name."""

    service = models.ForeignKey(Service, models.PROTECT, related_name="+")
    key = models.CharField(max_length=64)  # a hash of that UID and that name
    device_name = models.CharField(max_length=80)
    scanned_at = models.DateTimeField(default=timezone.now)
    # The name, record number and date of birth that the scanner gave, until it has an exam.
    tagged = models.JSONField(default=dict)
    patient = models.ForeignKey(Patient, models.CASCADE, null=True, related_name="+")  # its order's
    exam = models.ForeignKey(Exam, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["service", "key"], name="one_study")]


class Instance(Record):
    """One file of a study. It becomes the clip with the same id, and its row stays to spot a repeat."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="instances")
    sha256 = models.CharField(max_length=64)
    content = models.CharField(max_length=64)  # a hash of its UID
    frames = models.PositiveIntegerField()
    taken_at = models.DateTimeField()
    is_waiting = models.BooleanField(
        default=True
    )  # in the inbox, with its file among the originals

    class Meta:
        ordering = ["taken_at", "created_at"]
        constraints = [models.UniqueConstraint(fields=["study", "content"], name="one_instance")]
        indexes = [models.Index(fields=["study"], condition=Q(is_waiting=True), name="inbox")]

    @property
    def name(self) -> str:
        return f"inbox/{self.pk}"

    @property
    def service_id(self) -> UUID:
        return self.study.service_id
