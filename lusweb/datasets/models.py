from django.db import models

from lusweb.accounts.models import Service, User
from lusweb.core.models import Record, Work
from lusweb.exams.models import Clip, Patient


class Job(Work):
    """An admin's long task. It has a queue and a worker of its own, so no exam waits behind it."""

    TASK, QUEUE = "run_job", "jobs"
    GAVE_UP = "This job failed three times. The server's log says where."

    class Kind(models.TextChoices):
        EXPORT = "export"

    service = models.ForeignKey(Service, models.CASCADE)
    started_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    terms = models.JSONField(default=dict)

    @property
    def is_pending(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)


class Snapshot(Record):
    """A frozen export. Its file is never rewritten: it can only be blocked, or deleted."""

    service = models.ForeignKey(Service, models.CASCADE)
    job = models.OneToOneField(Job, models.PROTECT)
    file_name = models.CharField(max_length=120)  # empty once deleted
    sha256 = models.CharField(max_length=64)
    size_bytes = models.PositiveBigIntegerField()
    clip_count = models.PositiveIntegerField()
    patient_count = models.PositiveIntegerField()


class SnapshotClip(models.Model):
    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="members")
    clip = models.ForeignKey(Clip, models.SET_NULL, null=True, related_name="+")
    patient = models.ForeignKey(Patient, models.PROTECT, related_name="+")  # whose it was then
