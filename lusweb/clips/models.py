from typing import Any, Self
from uuid import UUID

from django.db import models, transaction
from django.db.models import Case, Exists, F, OuterRef, Q, When

from inference.outputs import CLIP
from lusweb.accounts.models import User
from lusweb.exams.models import EMERGENCY, Clip, Exam
from lusweb.jobs.dispatched import Dispatched
from lusweb.jobs.queue import CLINICAL_QUEUE
from lusweb.jobs.work import FRONT, Work, is_put_off
from lusweb.storage.models import Record

APP_LABEL = "analysis"  # These tables share the migrations of `analysis`.


class Upload(Record):
    """A clip on its way. It becomes the clip with the same id."""

    user = models.ForeignKey(User, models.CASCADE)
    exam = models.ForeignKey(Exam, models.CASCADE)
    zone = models.CharField(max_length=3)
    replaces = models.UUIDField(null=True)  # the clip that it is a retake of
    metadata = models.TextField(blank=True)  # as tus gave it, but only the keys that we know
    length = models.PositiveBigIntegerField()
    offset = models.PositiveBigIntegerField(default=0)
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        app_label = APP_LABEL

    @property
    def service_id(self) -> UUID:
        return self.exam.service_id


class UploadPart(Record):
    """Bytes that have arrived. They are in the store, so any web process can take the next."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    offset = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64)

    class Meta:
        app_label = APP_LABEL

    @property
    def name(self) -> str:
        return f"parts/{self.pk}"


class Run(Dispatched):
    """One trip of a clip through the models. It anonymises the clip too, if that is new or repaired."""

    TASK = "analyse_clip"
    GAVE_UP = "This file could not be processed. Export it from the scanner again."
    OUT_OF_MEMORY = (
        "This file could not be processed, because the server ran out of memory. "
        "Export it at a smaller picture size, or ask an admin to add memory and try it again."
    )

    clip = models.ForeignKey(Clip, models.CASCADE, related_name="runs")
    is_current = models.BooleanField(default=False)  # the finished run whose predictions are shown
    abstained = models.CharField(max_length=20, blank=True)  # why no model answered
    checksums = models.JSONField(default=dict)  # of its timeline and heatmaps, while they are kept

    class Meta(Dispatched.Meta):
        app_label = APP_LABEL
        indexes = [
            *Dispatched.Meta.indexes,
            models.Index(fields=["-created_at"], condition=Q(state="failed"), name="failed_runs"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["clip"], condition=Q(is_current=True), name="one_current"
            ),
            models.UniqueConstraint(
                fields=["clip"], condition=Q(state__in=["queued", "running"]), name="one_pending"
            ),
        ]

    @property
    def folder(self) -> str:
        return f"runs/{self.pk}/{self.attempt}"

    def announce(self) -> None:
        self.clip.exam.touch()

    @transaction.atomic
    def fail(self, reason: str) -> None:
        """A signature now says that the clip could not be shown, so its signer must see that."""
        super().fail(reason)
        if self.state == self.State.FAILED:
            self.clip.exam.touch(revise=True)

    @property
    def urgency(self) -> float:
        """Of a row from `_ranked`."""
        return self.rank  # type: ignore[attr-defined]

    def gives_way_to(self, waiting: list[Work]) -> list[Work]:
        """To all that is more urgent now and, among emergencies, to a much smaller clip."""
        if not (waiting and (now := _ranked(Run.objects.filter(pk=self.pk)).first())):
            return []

        def is_shorter_emergency(other: Work) -> bool:
            is_peer = isinstance(other, Run) and other.urgency == now.urgency >= EMERGENCY
            return is_peer and 2 * other.size_bytes < now.size_bytes  # type: ignore[attr-defined]

        return [
            each for each in waiting if each.urgency > now.urgency or is_shorter_emergency(each)
        ]

    @classmethod
    def front_of(cls, queue: str) -> list[Self]:
        """A long queue is never sorted whole: only the clips of exams above routine are."""
        waiting = _ranked(cls.waiting_in(queue))
        if len(oldest := list(waiting[:FRONT])) < FRONT:
            return oldest
        if queue == CLINICAL_QUEUE:
            exams = Exam.objects.filter(waiting_since__isnull=False, priority__gt=0)
            runs = cls.objects.filter(clip__in=Clip.objects.filter(exam__in=exams))
            # Asked for the queued ones, the database would start from the index of the whole queue.
            others = [state for state in cls.State if state != cls.State.QUEUED]
            raised = _ranked(runs.exclude(state__in=others).exclude(is_put_off()))
            if first := list(raised.order_by("-rank", "lease_until")[:FRONT]):
                return first
        return list(waiting.filter(~_is_shown())[:FRONT]) or oldest


def _is_shown() -> Exists:
    return Exists(AnonymisedClip.objects.filter(clip=OuterRef("clip")))


def _ranked(runs: models.QuerySet[Any]) -> models.QuerySet[Any]:
    """By the exam's present priority, and half a step higher for a clip that cannot yet be seen."""
    priority = Case(
        When(clip__exam__waiting_since=None, then=0.0),
        default="clip__exam__priority",
        output_field=models.FloatField(),
    )
    unseen = Case(When(_is_shown(), then=0.0), default=0.5)
    return runs.annotate(rank=priority + unseen, size_bytes=F("clip__size_bytes"))


class AnonymisedClip(models.Model):
    """The picture that everybody sees, and that every model reads. Only a repair makes another."""

    clip = models.OneToOneField(Clip, models.CASCADE, primary_key=True, related_name="anonymised")
    folder = models.CharField(max_length=60)
    begun_at = models.DateTimeField()  # A repair made since then is not in it.
    facts = models.JSONField()  # its geometry, timing and scale; no prediction
    checksums = models.JSONField()
    tags_match = models.BooleanField(null=True)  # None unless a DICOM file names its patient

    class Meta:
        app_label = APP_LABEL

    @property
    def video(self) -> str:
        return f"{self.folder}/{CLIP}"


def anonymised_of(clip: Clip) -> AnonymisedClip | None:
    return getattr(clip, "anonymised", None)
