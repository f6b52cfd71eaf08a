"""What concerns one patient: in the audit log, and in other patients' records."""

from uuid import UUID

from django.db.models import QuerySet

from lusweb.audit.models import Event
from lusweb.exams.models import Clip, Exam
from lusweb.hospital.models import Study
from lusweb.reading.models import Answer
from lusweb.reports.models import Addendum, Notice, Report
from lusweb.research.models import SnapshotClip

PATHS_TO_PATIENT = {
    Exam: "patient",
    Clip: "exam__patient",
    Notice: "exam__patient",
    Report: "exam__patient",
    Study: "exam__patient",
    Answer: "clip__exam__patient",
}


def misfiled_reports(patient_id: UUID) -> QuerySet[Report]:
    """An exam that has moved to another patient leaves a withdrawn report in this one's name."""
    withdrawn = Addendum.objects.filter(entered_in_error=True).values("report")
    named = Report.objects.filter(pk__in=withdrawn, content__patient__id=str(patient_id))
    return named.exclude(exam__patient=patient_id)


def subjects_of(service_id: UUID, patient_id: UUID) -> set[str]:
    """The patient, all of their record, the exports that hold them, and the exams that were erased."""
    ids: set[object] = {patient_id}
    for model, path in PATHS_TO_PATIENT.items():
        ids.update(model._default_manager.filter(**{path: patient_id}).values_list("pk", flat=True))
    ids.update(misfiled_reports(patient_id).values_list("pk", flat=True))
    ids.update(SnapshotClip.objects.filter(patient=patient_id).values_list("snapshot", flat=True))
    erased = Event.objects.filter(service_id=service_id, action="exam.erased")
    ids.update(erased.filter(detail__patient=str(patient_id)).values_list("subject_id", flat=True))
    return {str(pk) for pk in ids}
