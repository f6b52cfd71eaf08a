from datetime import datetime
from typing import Any, Self
from uuid import UUID

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from lusweb.accounts.models import Service, User
from lusweb.exams.news2 import News2, news2
from lusweb.exams.protocols import DEFAULT_PROTOCOL, PROTOCOL_NAMES, PROTOCOLS, Protocol
from lusweb.storage.models import Record
from lusweb.web.errors import Conflict

ROUTINE, SOON, URGENT, EMERGENCY = range(4)
TO_READ = Q(superseded_by=None, withdrawn_at=None)  # of clips


class Patient(Record):
    service = models.ForeignKey(Service, models.PROTECT)
    name = models.CharField(max_length=200)
    birth_date = models.DateField(null=True)  # Unknown only for archives and after erasure.
    identifier = models.CharField("record number", max_length=64, blank=True)
    research_consent = models.BooleanField(default=False)
    spo2_scale_2 = models.BooleanField(default=False)
    added_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    erased_at = models.DateTimeField(null=True)  # The row stays, blank, for the audit log's sake.
    folded_name = models.TextField(editable=False)
    folded_identifier = models.TextField(editable=False)

    class Meta:
        indexes = [
            models.Index(fields=["service", "birth_date"]),
            models.Index(fields=["service", "folded_identifier"]),
            models.Index(fields=["service", "folded_name"]),
        ]

    def lock(self) -> None:
        """Call this first in a transaction that must not cross with the patient's erasure."""
        if not Patient.objects.select_for_update(no_key=True).filter(pk=self.pk, erased_at=None):
            raise Conflict("This patient has been erased.")


class Exam(Record):
    """`created_at` is when it arrived. The phone chooses the id, so sending twice makes one."""

    class Kind(models.TextChoices):
        CLINICAL = "clinical"
        ARCHIVE = "archive"

    class Position(models.TextChoices):
        SITTING = "sitting"
        SEMI_RECUMBENT = "semi-recumbent", "Semi-recumbent"
        SUPINE = "supine"

    service = models.ForeignKey(Service, models.PROTECT)
    patient = models.ForeignKey(Patient, models.PROTECT, related_name="exams")
    operator = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=8, choices=Kind, default=Kind.CLINICAL)
    scanned_at = models.DateTimeField(default=timezone.now)
    protocol = models.CharField(max_length=8, choices=PROTOCOL_NAMES, default=DEFAULT_PROTOCOL)
    indication = models.CharField(max_length=300, blank=True)
    history = models.TextField(max_length=5000, blank=True)
    position = models.CharField(max_length=14, choices=Position, blank=True)
    vitals = models.JSONField(default=dict)
    symptoms = models.JSONField(default=dict)
    # The order that the nurse began it from. No key, as an unknown one must not hold an exam up.
    scan_order = models.UUIDField(null=True)
    spo2_scale_2 = models.BooleanField(default=False)
    worried = models.BooleanField(default=False)
    not_scanned = models.JSONField(default=dict)  # zone code: the reason
    expected_clips = models.PositiveSmallIntegerField(default=0)
    patient_typed_offline = models.BooleanField(default=False)  # so nobody ruled out a duplicate
    withdrawn_at = models.DateTimeField(null=True)

    blind = models.BooleanField(default=False)
    waiting_since = models.DateTimeField(null=True)  # Set while it is on the worklist.
    priority = models.PositiveSmallIntegerField(default=0)
    raised_by_model = models.BooleanField(default=False)
    claimed_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    claimed_until = models.DateTimeField(null=True)
    signed_at = models.DateTimeField(null=True)
    # Rises when there is something new that a physician must see before signing.
    revision = models.PositiveIntegerField(default=1)
    changed_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["service", "-priority", "waiting_since"],
                condition=Q(waiting_since__isnull=False),
                name="worklist",
            ),
            models.Index(fields=["service", "-signed_at"]),
            models.Index(fields=["service", "-changed_at"]),
            models.Index(fields=["operator", "-created_at"]),
            models.Index(fields=["patient", "-scanned_at"]),
            models.Index(
                fields=["service", "-withdrawn_at"],
                condition=Q(withdrawn_at__isnull=False),
                name="withdrawn",
            ),
        ]

    @property
    def scan_protocol(self) -> Protocol:
        return PROTOCOLS[self.protocol]

    @property
    def news2(self) -> News2:
        return news2(self.vitals, scale_2=self.spo2_scale_2)

    @property
    def is_waiting(self) -> bool:
        return self.waiting_since is not None

    @property
    def due_at(self) -> datetime | None:
        return self.waiting_since and self.waiting_since + self.service.read_within(self.priority)

    @property
    def reader(self) -> User | None:
        is_claimed = self.claimed_until and self.claimed_until > timezone.now()
        return self.claimed_by if is_claimed else None

    def clips_missing(self, arrived: int) -> int:
        """How many are still on their way, if this many have arrived that are not retakes."""
        return max(self.expected_clips - arrived, 0)

    def lock(self) -> None:
        """Acts on one exam take turns. Call this first in the transaction."""
        self.refresh_from_db(from_queryset=Exam.objects.select_for_update())

    def refuse_if_withdrawn(self) -> None:
        if self.withdrawn_at:
            raise Conflict("This exam has been withdrawn.")

    def touch(self, *, revise: bool = False, **changes: Any) -> None:
        """Apply the changes and wake the pages that show this exam."""
        revision = F("revision") + int(revise)
        Exam.objects.filter(pk=self.pk).update(
            changed_at=timezone.now(), revision=revision, **changes
        )
        for name, value in changes.items():
            setattr(self, name, value)


class ClipQuerySet(models.QuerySet["Clip"]):
    def to_read(self) -> Self:
        return self.filter(TO_READ)


class Clip(Record):
    exam = models.ForeignKey(Exam, models.PROTECT, related_name="clips")
    zone = models.CharField(max_length=3, blank=True)  # An archive's clips may have none.
    sha256 = models.CharField(max_length=64, db_index=True)
    size_bytes = models.PositiveBigIntegerField()
    original_name = models.CharField(max_length=36, blank=True)  # empty once it has expired
    # The nurse chooses what a retake replaces. That clip is superseded once the retake proves usable.
    replaces = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    superseded_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    withdrawn_at = models.DateTimeField(null=True)
    is_reported = models.BooleanField(default=False)  # The signed report, as amended, covers it.
    hold = models.TextField(blank=True)  # why it must stay out of exports, while it must
    repair = models.JSONField(default=dict)
    repaired_at = models.DateTimeField(null=True)

    objects = ClipQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["created_at"], name="arrivals"),
            models.Index(fields=["created_at"], condition=~Q(hold=""), name="held"),
            models.Index(fields=["created_at"], condition=~Q(original_name=""), name="originals"),
        ]

    @property
    def service_id(self) -> UUID:
        return self.exam.service_id

    @property
    def has_original(self) -> bool:
        return bool(self.original_name)

    @property
    def is_to_read(self) -> bool:
        return self.superseded_by_id is None and self.withdrawn_at is None

    @property
    def is_late(self) -> bool:
        return bool(self.exam.signed_at) and self.is_to_read and not self.is_reported


class Correction(Record):
    """What was put right after an exam was sent. The phone chooses the id, so twice is once."""

    exam = models.ForeignKey(Exam, models.CASCADE, related_name="corrections")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    reason = models.CharField(max_length=300)
    changes = models.JSONField()  # each a label, an old value and a new one, as they are shown
    withdraws_exam = models.BooleanField(default=False)
    is_reported = models.BooleanField(default=False)

    class Meta:
        ordering = ["created_at"]

    @property
    def awaits_addendum(self) -> bool:
        return bool(self.exam.signed_at) and not self.is_reported


class OfExam(Record):
    exam = models.ForeignKey(Exam, models.PROTECT, related_name="%(class)ss")

    class Meta:
        abstract = True

    @property
    def service_id(self) -> UUID:
        return self.exam.service_id
