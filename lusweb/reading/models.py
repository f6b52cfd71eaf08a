from uuid import UUID

from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Q

from inference.tasks.scales import COVERAGE_SCALE, PLEURAL
from lusweb.accounts.models import User
from lusweb.analysis.models import VIEW_CHOICES
from lusweb.clips.models import Run
from lusweb.exams.models import Clip, OfExam
from lusweb.exams.protocols import PROTOCOLS
from lusweb.reading.signs import DETAILS
from lusweb.storage.models import Record

FURTHEST_SCAN_DAYS = 365


def detail_field(name: str) -> "models.CharField[str, str]":
    return models.CharField(max_length=12, choices=DETAILS[name], blank=True, default="")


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
    # The run whose predictions were on her screen.
    shown = models.ForeignKey(Run, models.RESTRICT, null=True, related_name="+")
    # The current run at that time, seen or not, so that the two can be compared.
    against = models.ForeignKey(Run, models.RESTRICT, null=True, related_name="+")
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
    lung_point = models.BooleanField(null=True)
    effusion_size = detail_field("effusion_size")
    effusion_character = detail_field("effusion_character")
    consolidation_size = detail_field("consolidation_size")
    bronchograms = detail_field("bronchograms")
    key_frame = models.PositiveIntegerField(null=True)  # her choice, for the report
    marks = models.JSONField(default=list, blank=True)  # as `marks.checked_marks` gives them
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
    drafted_comparison = models.TextField(
        max_length=5000,
        blank=True,
        default="",
        help_text="The part of the comparison that was drafted from her answers as they then were.",
    )
    impression = models.TextField(max_length=5000, blank=True)
    plan = models.TextField(max_length=5000, blank=True)
    urgent = models.BooleanField(default=False)
    next_scan_in_days = models.PositiveSmallIntegerField(
        null=True, validators=[MaxValueValidator(FURTHEST_SCAN_DAYS)]
    )
    next_scan_protocol = models.CharField(
        max_length=12,
        choices={code: protocol.name for code, protocol in PROTOCOLS.items()},
        blank=True,
        default="",
        help_text="This exam's, if blank.",
    )
    next_scan_note = models.CharField(max_length=500, blank=True, default="")
    next_scan_nurse = models.PositiveIntegerField(null=True, help_text="Her id, if not any nurse.")
    is_addendum = models.BooleanField(default=False)
    entered_in_error = models.BooleanField(default=False)
    version = models.PositiveBigIntegerField(default=1)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["exam", "physician"], name="one_draft")]


class Phrase(Record):
    class Part(models.TextChoices):
        IMPRESSION = "impression"
        PLAN = "plan"
        COMPARISON = "comparison"

    physician = models.ForeignKey(User, models.CASCADE, related_name="+")
    part = models.CharField(max_length=10, choices=Part)
    text = models.TextField(max_length=1000)
