from typing import Any

from django.db import models

from inference.tasks.scales import PARENCHYMAL
from lusweb.accounts.models import Service, User
from lusweb.analysis.models import VIEW_CHOICES
from lusweb.exams.models import Clip, Patient
from lusweb.jobs.dispatched import Dispatched
from lusweb.jobs.work import Work
from lusweb.reading.models import Answer
from lusweb.storage.models import Record


class Job(Dispatched):
    """An admin's long task. It has a queue and a worker of its own, so no exam waits behind it."""

    TASK = "run_job"
    GAVE_UP = "This job failed three times. The server's log says where."

    class Kind(models.TextChoices):
        EXPORT = "export"
        ARCHIVE = "archive"
        PATIENTS = "patients"
        TRAIN = "train"
        UPLOAD = "upload"
        COMPARE = "compare"
        REANALYSE = "reanalyse"

    service = models.ForeignKey(Service, models.CASCADE)
    started_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    options = models.JSONField(default=dict)
    result = models.JSONField(default=dict)

    def finish(self, **result: Any) -> bool:
        return self.move(since=self.State.RUNNING, state=self.State.DONE, stage="", result=result)

    def gives_way_to(self, waiting: list[Work]) -> list[Work]:
        """An admin waits at the page for a list of patients, and next for an archive's preview."""
        if self.kind == self.Kind.REANALYSE:  # It may take days, and nobody waits for it.
            return [each for each in waiting if getattr(each, "kind", "") != self.kind]
        jobs = [each for each in waiting if isinstance(each, Job)]
        return [job for job in jobs if job._patience < self._patience]

    @property
    def _patience(self) -> int:
        if self.kind == self.Kind.PATIENTS:
            return 0
        return 1 if self.options.get("preview") else 2


class BarredClip(models.Model):
    """It was imported as "no research use", which holds even if its patient consents."""

    clip = models.OneToOneField(Clip, models.CASCADE, primary_key=True, related_name="bar")


class ErasureMark(models.Model):
    """`erased.py` explains."""

    digest = models.CharField(max_length=64, primary_key=True)
    service = models.ForeignKey(Service, models.CASCADE)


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


class Sprint(Record):
    """A timed round of labelling."""

    class Pool(models.TextChoices):
        PARTITION = "partition", "From the partition"
        RANDOM = "random", "Random, as a control"
        UNSURE = "unsure", "Model least sure"
        CORRECTED = "corrected", "Model corrected"
        FLAGGED = "flagged", "Possible fluid or consolidation"

    service = models.ForeignKey(Service, models.CASCADE)
    name = models.CharField(max_length=120)
    pool = models.CharField(max_length=10, choices=Pool)
    view = models.CharField(
        max_length=12, choices=VIEW_CHOICES, default=PARENCHYMAL
    )  # the relevant one
    blind = models.BooleanField(default=True)
    findings = models.BooleanField(default=False)  # It also asks about fluid and consolidation.
    double_read = models.BooleanField(default=False)
    readers = models.ManyToManyField(User, related_name="+")
    adjudicator = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    is_open = models.BooleanField(default=True)

    @property
    def reads_each(self) -> int:
        return 2 if self.double_read else 1

    def lock(self) -> None:
        """Acts on one sprint take turns. Call this first in the transaction."""
        self.refresh_from_db(from_queryset=Sprint.objects.select_for_update(no_key=True))


class SprintClip(models.Model):
    sprint = models.ForeignKey(Sprint, models.CASCADE, related_name="items")
    clip = models.ForeignKey(Clip, models.CASCADE, related_name="sprint_items")
    reads_left = models.PositiveSmallIntegerField()
    is_disputed = models.BooleanField(default=False)


class Reservation(models.Model):
    """A clip that a reader has been handed. Until it lapses, nobody else gets that read."""

    item = models.ForeignKey(SprintClip, models.CASCADE, related_name="reservations")
    reader = models.ForeignKey(User, models.CASCADE, related_name="+")
    until = models.DateTimeField()


class SprintRead(Record):
    class Outcome(models.TextChoices):
        LABEL = "label"
        SKIP = "skip"  # not the view that the sprint is for
        DISCARD = "discard"  # of no use to anybody

    item = models.ForeignKey(SprintClip, models.CASCADE, related_name="reads")
    reader = models.ForeignKey(User, models.PROTECT, related_name="+")
    outcome = models.CharField(max_length=8, choices=Outcome)
    seconds = models.FloatField()
    answer = models.ForeignKey(Answer, models.CASCADE, null=True, related_name="+")
    is_adjudication = models.BooleanField(default=False)
    can_undo = models.BooleanField(default=False)  # until its reader's next read

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "reader"], name="read_once")]


class CachedFigures(models.Model):
    """Figures as they were last counted. There is nothing here that cannot be counted again."""

    key = models.CharField(max_length=64, primary_key=True)
    kind = models.CharField(max_length=20, default="dashboard")
    scope = models.JSONField()
    figures = models.JSONField()
    counted_at = models.DateTimeField()
    is_large = models.BooleanField()
    is_wanted = models.BooleanField(default=False)
