"""Moving an exam that was filed under the wrong patient."""

from django.db import transaction

from lusweb.accounts.models import User
from lusweb.analysis.intake import queue_run
from lusweb.audit.log import record
from lusweb.core.errors import Conflict, Refused
from lusweb.exams.models import Exam, Patient
from lusweb.exams.submit import priority_of
from lusweb.reviews.signing import standing_reports


@transaction.atomic
def move_exam(*, exam: Exam, patient: Patient, by: User) -> None:
    patient.lock()
    exam.lock()
    if patient.service_id != exam.service_id:
        raise Refused("An exam can move only to a patient of the same service.")
    if standing_reports().filter(exam=exam).exists():
        raise Conflict("This exam is signed. A physician must first mark it as entered in error.")
    record(by, "exam.moved", exam, source=exam.patient_id, target=patient.pk)
    exam.spo2_scale_2 = patient.spo2_scale_2
    exam.touch(
        revise=True, patient=patient, spo2_scale_2=patient.spo2_scale_2, priority=priority_of(exam)
    )
    # A DICOM file's patient is never stored, so comparing it again means reading it again.
    dicoms = exam.clips.filter(runs__is_current=True, runs__facts__is_dicom=True)
    for clip in dicoms.exclude(original_name=""):
        queue_run(clip)
