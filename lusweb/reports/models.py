from uuid import UUID

from django.db import models
from django.db.models import Q

from lusweb.accounts.models import User
from lusweb.exams.models import Clip, OfExam
from lusweb.storage.models import Record

APP_LABEL = "reviews"  # These tables share the migrations of `reading`.


class Report(OfExam):
    """All that was signed is copied into `content`. A trigger keeps the row unchanged."""

    signer = models.ForeignKey(User, models.PROTECT, related_name="+")
    content = models.JSONField()

    class Meta:
        app_label = APP_LABEL


class Addendum(Record):
    """`content` is the findings as it amends them. A trigger keeps the row unchanged."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="addenda")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    author_name = models.CharField(max_length=150)
    text = models.TextField(max_length=5000)
    entered_in_error = models.BooleanField(default=False)
    urgent = models.BooleanField(default=False)
    # Each of these, if given, takes the place of the report's.
    plan = models.TextField(max_length=5000, blank=True, default="")
    comparison = models.TextField(max_length=5000, blank=True, default="")
    content = models.JSONField(default=dict)

    class Meta:
        app_label = APP_LABEL
        ordering = ["created_at"]

    @property
    def service_id(self) -> UUID:
        return self.report.service_id


class UnseenAddendum(models.Model):
    """A physician has yet to see what a colleague added to a report that she signed."""

    addendum = models.ForeignKey(Addendum, models.CASCADE, related_name="unseen")
    physician = models.ForeignKey(User, models.CASCADE, related_name="+")

    class Meta:
        app_label = APP_LABEL


class KeyFrame(Record):
    """Only which frame it is. The picture is cut from the clip as that is now, so it follows a repair."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="key_frames")
    clip = models.ForeignKey(Clip, models.CASCADE, related_name="key_frames")
    zone = models.CharField(max_length=3, default="")  # as signed; the clip may be moved later
    frame = models.PositiveIntegerField()
    marks = models.JSONField(default=list)  # as signed

    class Meta:
        app_label = APP_LABEL
        ordering = ["created_at"]


class Notice(OfExam):
    """Something that the nurse must see and acknowledge. It is never deleted."""

    class Kind(models.TextChoices):
        PLAN = "plan"
        RETAKE = "retake"
        URGENT = "urgent"

    class Part(models.TextChoices):
        PLAN = "plan"
        ADDENDUM = "addendum"
        WITHDRAWAL = "withdrawal"

    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=6, choices=Kind)
    zone = models.CharField(max_length=3, blank=True)
    text = models.TextField(max_length=5000)
    # The report that it tells of, and which part of that. One sent on its own has neither.
    report = models.ForeignKey(Report, models.CASCADE, null=True, related_name="notices")
    part = models.CharField(max_length=10, choices=Part, blank=True)
    # The scan time as it was signed, so that no later correction changes which plan is in force.
    scanned_at = models.DateTimeField(null=True)
    acknowledged_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    acknowledged_at = models.DateTimeField(null=True)
    seen = models.BooleanField(default=False)  # The exam's own nurse has acknowledged it.
    reply = models.CharField(max_length=300, blank=True)  # why a retake cannot be done
    escalated_at = models.DateTimeField(null=True)
    state: str  # `notice_states.with_states` works it out.

    class Meta:
        app_label = APP_LABEL
        ordering = ["created_at"]
        indexes = [
            models.Index(fields=["kind"], condition=Q(acknowledged_at=None), name="open_notices"),
            models.Index(fields=["exam"], condition=Q(seen=False), name="unseen_notices"),
            models.Index(fields=["exam"], condition=Q(kind="retake"), name="retake_notices"),
        ]
