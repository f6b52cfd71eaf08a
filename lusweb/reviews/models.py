from uuid import UUID

from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Q

from inference.scales import COVERAGE_SCALE, PLEURAL
from lusweb.accounts.models import User
from lusweb.analysis.models import VIEW_CHOICES, Prediction
from lusweb.core.models import Record
from lusweb.exams.models import Clip, Exam

# The signs that the model does not assess, and what each is in a healthy lung.
NORMAL_SIGNS = {"sliding": True, "effusion": False, "consolidation": False}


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
    is_signed = models.BooleanField(default=False)  # It is in force, in a report or an addendum.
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

    @property
    def is_counted(self) -> bool:
        return not self.unreadable and not self.wrong_zone

    @property
    def label(self) -> tuple[str, int | None, bool]:
        return self.view, self.grade, self.unreadable


class Draft(OfExam):
    """Of a report, or of an addendum, whose text is the impression."""

    physician = models.ForeignKey(User, models.CASCADE, related_name="+")
    comparison = models.TextField(max_length=5000, blank=True)
    impression = models.TextField(max_length=5000, blank=True)
    plan = models.TextField(max_length=5000, blank=True)
    urgent = models.BooleanField(default=False)
    is_addendum = models.BooleanField(default=False)
    entered_in_error = models.BooleanField(default=False)
    version = models.PositiveBigIntegerField(default=1)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["exam", "physician"], name="one_draft")]


class Report(OfExam):
    """All that was signed is copied into `content`. A trigger keeps the row unchanged."""

    signer = models.ForeignKey(User, models.PROTECT, related_name="+")
    content = models.JSONField()


class Addendum(Record):
    """`content` is the findings as they stand with it. A trigger keeps the row unchanged."""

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
        ordering = ["created_at"]

    @property
    def service_id(self) -> UUID:
        return self.report.service_id


class UnseenAddendum(models.Model):
    """A physician has yet to see what a colleague added to a report that she signed."""

    addendum = models.ForeignKey(Addendum, models.CASCADE, related_name="unseen")
    physician = models.ForeignKey(User, models.CASCADE, related_name="+")


class KeyFrame(Record):
    """Only which frame it is. The picture is cut from the clip as that is now, so it follows a repair."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="key_frames")
    clip = models.ForeignKey(Clip, models.CASCADE, related_name="key_frames")
    zone = models.CharField(max_length=3, default="")  # as signed; the clip may be moved later
    frame = models.PositiveIntegerField()

    class Meta:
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
    acknowledged_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    acknowledged_at = models.DateTimeField(null=True)
    seen = models.BooleanField(default=False)  # The exam's own nurse has acknowledged it.
    reply = models.CharField(max_length=300, blank=True)  # why a retake cannot be done
    escalated_at = models.DateTimeField(null=True)
    state: str  # `notice_states.with_states` works it out.

    class Meta:
        ordering = ["created_at"]
        indexes = [
            models.Index(fields=["kind"], condition=Q(acknowledged_at=None), name="open_notices"),
            models.Index(fields=["exam"], condition=Q(seen=False), name="unseen_notices"),
            models.Index(fields=["exam"], condition=Q(kind="retake"), name="retake_notices"),
        ]
