from uuid import UUID

from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Q

from inference.scales import COVERAGE_SCALE, PLEURAL
from lusweb.accounts.models import User
from lusweb.analysis.models import VIEW_CHOICES, Prediction
from lusweb.core.models import Record
from lusweb.exams.models import Clip, Exam


class OfExam(Record):
    exam = models.ForeignKey(Exam, models.PROTECT, related_name="%(class)ss")

    class Meta:
        abstract = True

    @property
    def service_id(self) -> UUID:
        return self.exam.service_id


class Answer(Record):
    """One reader's answer on a clip, or on a range of its frames. A change is a new row."""

    class Source(models.TextChoices):
        CLINICAL = "clinical"
        SPRINT = "sprint"
        ADJUDICATION = "adjudication"
        IMPORTED = "imported"

    clip = models.ForeignKey(Clip, models.CASCADE, related_name="answers")
    reader = models.ForeignKey(User, models.PROTECT, related_name="+")
    source = models.CharField(max_length=12, choices=Source, default=Source.CLINICAL)
    is_current = models.BooleanField(default=True)
    shown = models.ForeignKey(Prediction, models.RESTRICT, null=True, related_name="+")
    # What the model had said at that time, seen or not, so that the two can be compared.
    against = models.ForeignKey(Prediction, models.RESTRICT, null=True, related_name="+")
    blind = models.BooleanField(default=False)  # The prediction was being withheld.
    seconds = models.FloatField(default=0)
    first_frame = models.PositiveIntegerField(null=True)
    last_frame = models.PositiveIntegerField(null=True)

    view = models.CharField(max_length=12, choices=VIEW_CHOICES, blank=True)
    scale = models.CharField(max_length=80, default=COVERAGE_SCALE)
    grade = models.PositiveSmallIntegerField(null=True)
    unreadable = models.BooleanField(default=False)
    wrong_zone = models.BooleanField(default=False)
    # None means "not assessed", never "absent".
    b_line_count = models.PositiveSmallIntegerField(null=True, validators=[MaxValueValidator(30)])
    sliding = models.BooleanField(null=True)
    effusion = models.BooleanField(null=True)
    consolidation = models.BooleanField(null=True)
    heatmap_plausible = models.BooleanField(null=True)
    comment = models.TextField(max_length=2000, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["clip", "reader", "source"],
                condition=Q(is_current=True, first_frame=None),
                name="one_standing_answer",
            )
        ]

    @property
    def service_id(self) -> UUID:
        return self.clip.service_id

    @property
    def is_complete(self) -> bool:
        return self.unreadable or self.view == PLEURAL or self.grade is not None


class Draft(OfExam):
    physician = models.ForeignKey(User, models.CASCADE, related_name="+")
    comparison = models.TextField(max_length=5000, blank=True)
    impression = models.TextField(max_length=5000, blank=True)
    plan = models.TextField(max_length=5000, blank=True)
    urgent = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["exam", "physician"], name="one_draft")]


class Report(OfExam):
    """All that was signed is copied into `content`. A trigger keeps the row unchanged."""

    signer = models.ForeignKey(User, models.PROTECT, related_name="+")
    content = models.JSONField()

    @property
    def folder(self) -> str:
        return f"reports/{self.pk}"


class Addendum(Record):
    report = models.ForeignKey(Report, models.CASCADE, related_name="addenda")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    author_name = models.CharField(max_length=150)
    text = models.TextField(max_length=5000)
    entered_in_error = models.BooleanField(default=False)

    class Meta:
        ordering = ["created_at"]


class KeyFrame(Record):
    """Apart from the report, because one that turns out to show a name must be removable."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="key_frames")
    clip = models.ForeignKey(Clip, models.CASCADE, related_name="key_frames")
    frame = models.PositiveIntegerField()
    sha256 = models.CharField(max_length=64, default="")
    withheld = models.BooleanField(default=False)

    class Meta:
        ordering = ["created_at"]

    @property
    def name(self) -> str:
        return f"reports/{self.report_id}/{self.pk}.jpg"


class Notice(OfExam):
    """Something that the nurse must see and acknowledge."""

    class Kind(models.TextChoices):
        PLAN = "plan"
        RETAKE = "retake"
        URGENT = "urgent"

    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=6, choices=Kind)
    zone = models.CharField(max_length=3, blank=True)
    text = models.TextField(max_length=5000)
    acknowledged_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    acknowledged_at = models.DateTimeField(null=True)
    escalated_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["created_at"]
        indexes = [
            models.Index(fields=["kind"], condition=Q(acknowledged_at=None), name="open_notices")
        ]
