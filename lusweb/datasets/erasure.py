"""Erasing a patient. The audit log holds only their ids, and stays whole."""

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.analysis import uploads
from lusweb.analysis.models import Run
from lusweb.audit.log import record
from lusweb.core import files
from lusweb.core.errors import Refused
from lusweb.core.text import fold
from lusweb.datasets.erased import leave_marks
from lusweb.datasets.snapshots import purge_spoiled
from lusweb.exams.models import Exam, Patient
from lusweb.reviews.models import Report

BLANKED = ("name", "identifier", "folded_name", "folded_identifier")


def erase_patient(patient: Patient, *, by: User, name: str) -> None:
    """`name` is typed by the admin, since this cannot be undone."""
    if fold(name) != patient.folded_name:
        raise Refused("That is not this patient's name. Nothing has been erased.")
    with transaction.atomic():
        patient.lock()
        leave_marks(patient)
        for exam in patient.exams.select_for_update():
            record(by, "exam.erased", exam, patient=patient.pk)
            _erase_exam(exam)
        # An exam that has moved to another patient leaves a withdrawn report in this one's name.
        _erase_reports(
            Report.objects.filter(
                addenda__entered_in_error=True, content__patient__id=str(patient.pk)
            )
        )
        _erase_from_imports(patient)
        unknown = {"birth_date": None, "research_consent": False, "spo2_scale_2": False}
        Patient.objects.filter(pk=patient.pk).update(
            erased_at=timezone.now(), added_by=None, **unknown, **dict.fromkeys(BLANKED, "")
        )
        record(by, "patient.erased", patient)
    purge_spoiled()
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:  # Its log still holds the pages as they were.
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _erase_exam(exam: Exam) -> None:
    for upload in exam.upload_set.all():
        uploads.discard(upload)
    for run in Run.objects.filter(clip__exam=exam):
        files.dispose(f"runs/{run.pk}")
    for clip in exam.clips.exclude(original_name=""):
        files.dispose(clip.original_name, files.ORIGINALS)
    _erase_reports(exam.reports.all())
    for rows in (exam.notices, exam.drafts, exam.clips):
        rows.all().delete()
    exam.delete()


def _erase_reports(reports: QuerySet[Report]) -> None:
    for report in reports:
        report.delete()


def _erase_from_imports(patient: Patient) -> None:
    """An import's result names the files that it left out, and a file may be named after anyone."""
    words = {*patient.folded_name.split(), patient.folded_identifier}
    for job in patient.service.job_set.filter(result__has_key="problems"):
        kept = [line for line in job.result["problems"] if words.isdisjoint(fold(line).split())]
        patient.service.job_set.filter(pk=job.pk).update(result=job.result | {"problems": kept})
