from uuid import UUID

from django.db import models

from lusweb.accounts.models import User
from lusweb.exams.models import Patient
from lusweb.exams.protocols import PROTOCOL_NAMES
from lusweb.reports.models import Report
from lusweb.storage.models import Record


class OfPatient(Record):
    patient = models.ForeignKey(Patient, models.PROTECT, related_name="%(class)ss")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        abstract = True

    @property
    def service_id(self) -> UUID:
        return self.patient.service_id


class ScanOrder(OfPatient):
    """A physician's word on the next scan. `due.py` works out whether it is still due."""

    report = models.ForeignKey(Report, models.CASCADE, null=True, related_name="orders")
    last_scanned_at = models.DateTimeField()  # of the scan that it follows from
    due_on = models.DateField(null=True)  # None orders that there be no further scan.
    counts_from = models.DateTimeField(null=True)  # Any visit from then on is this scan.
    protocol = models.CharField(max_length=8, choices=PROTOCOL_NAMES)
    note = models.TextField(blank=True)
    nurse = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    withdrawn_at = models.DateTimeField(null=True)  # with its report

    class Meta:
        indexes = [models.Index(fields=["patient", "created_at"])]


class Summary(OfPatient):
    """What the team should know at every visit. An edit is a new row, so these are its history."""

    patient = models.ForeignKey(Patient, models.PROTECT, related_name="summaries")
    version = models.PositiveIntegerField()
    diagnosis = models.TextField(max_length=1000, blank=True)
    medication = models.TextField(max_length=2000, blank=True)
    allergies = models.TextField(max_length=500, blank=True)
    dry_weight_kg = models.FloatField(null=True)
    phone = models.CharField(max_length=60, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["patient", "version"], name="one_summary")]


class Discharge(OfPatient):
    """It ends the scans that were due. A later visit or order takes the patient back into care."""

    reason = models.CharField(max_length=300)
    undone_at = models.DateTimeField(null=True)
