"""Erasing a patient. The audit log holds only their ids, and stays whole."""

from django.db import connection, transaction
from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.clips import uploads
from lusweb.clips.models import Run
from lusweb.exams.folding import fold
from lusweb.exams.models import Exam, Patient
from lusweb.hospital.records import erase_from_hospital
from lusweb.privacy.import_traces import remove_from_imports
from lusweb.privacy.trail import misfiled_reports
from lusweb.research.exports.snapshots import purge_spoiled
from lusweb.research.imports.erased import leave_marks
from lusweb.storage import files
from lusweb.web.errors import Refused

BLANKED = ("name", "identifier", "folded_name", "folded_identifier")


def erase_patient(patient: Patient, *, by: User, name: str) -> None:
    """`name` is typed by the admin, since this cannot be undone."""
    with transaction.atomic():
        patient.lock()
        patient.refresh_from_db()
        if fold(name) != patient.folded_name:
            raise Refused("That is not this patient's name. Nothing has been erased.")
        leave_marks(patient)
        erase_from_hospital(patient)
        for exam in patient.exams.select_for_update():
            record(by, "exam.erased", exam, patient=patient.pk)
            _erase_exam(exam)
        for report in misfiled_reports(patient.pk):
            report.exam.touch()  # It takes the exam's lock, and its open pages lose the report.
            record(by, "report.erased", report, patient=patient.pk)
            report.delete()
        for rows in (patient.scanorders, patient.summaries, patient.discharges):
            rows.all().delete()
        remove_from_imports(patient)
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
    for rows in (exam.reports, exam.notices, exam.drafts, exam.clips):
        rows.all().delete()
    exam.delete()
