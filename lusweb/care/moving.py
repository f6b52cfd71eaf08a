"""Moving an exam that was filed under the wrong patient."""

from django.db import transaction

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.care.corrections import Change, keep_correction
from lusweb.clips.intake import queue_run
from lusweb.clips.models import AnonymisedClip
from lusweb.exams.models import Exam, Patient
from lusweb.exams.waiting import revise_exam
from lusweb.web.errors import Conflict, Refused


@transaction.atomic
def move_exam(*, exam: Exam, patient: Patient, by: User) -> None:
    patient.lock()
    exam.lock()
    if patient.service_id != exam.service_id:
        raise Refused("An exam can move only to a patient of the same service.")
    if exam.signed_at:
        raise Conflict("This exam is signed. A physician must first mark it as entered in error.")
    if patient == exam.patient:
        exam.touch(patient_typed_offline=False)
        return
    record(by, "exam.moved", exam, source=exam.patient_id, target=patient.pk)
    # With no name, which would outlive that patient's erasure.
    change = Change("Patient", "Somebody else", "This patient")
    keep_correction(exam, by, "It was filed under the wrong patient.", [change])
    revise_exam(
        exam, patient=patient, spo2_scale_2=patient.spo2_scale_2, patient_typed_offline=False
    )
    # A run compares a DICOM file's patient with the exam's.
    dicoms = exam.clips.filter(anonymised__facts__is_dicom=True)
    for clip in dicoms.exclude(original_name=""):
        queue_run(clip)
    # Without its original it cannot be compared again, but it did name the other patient.
    expired = AnonymisedClip.objects.filter(
        clip__exam=exam, clip__original_name="", tags_match=True
    )
    expired.update(tags_match=False)
