"""One patient's whole record as a zip, for them or for their next care service."""

import io
import json
import tempfile
from typing import IO, Any

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Q
from django.template.loader import render_to_string

from lusweb.accounts.models import User
from lusweb.analysis.api import exam_with_clips
from lusweb.audit.log import record
from lusweb.audit.models import Event
from lusweb.care.api.record_shapes import CareHistorySerializer
from lusweb.care.conversation.serializers import MessageSerializer
from lusweb.care.plans import plans_of
from lusweb.care.record import care_history
from lusweb.exams.models import Exam, Patient
from lusweb.exams.serializers import PatientSerializer
from lusweb.hospital.records import hospital_record
from lusweb.privacy.trail import misfiled_reports, subjects_of
from lusweb.reading.serializers import AnswerSerializer
from lusweb.reports.fhir import report_bundle
from lusweb.reports.models import Report
from lusweb.reports.notice_states import with_states
from lusweb.reports.pdf import report_pdf
from lusweb.reports.serializers import NoticeSerializer, ReportSerializer
from lusweb.research.consent import cleared, on_record
from lusweb.research.downloads import check_none_withheld
from lusweb.research.labels import final_answers
from lusweb.storage import files
from lusweb.storage.zips import Archive


def check_handover(patient: Patient, admin: User) -> None:
    check_none_withheld(admin, Q(exam__patient=patient))


def write_handover(patient: Patient, admin: User, target: IO[bytes]) -> None:
    check_handover(patient, admin)
    record(admin, "patient.handed_over", patient)
    with Archive(target, tempfile.TemporaryFile(dir=settings.SCRATCH)) as archive:
        archive.add("README.txt", io.BytesIO(render_to_string("privacy/handover.txt").encode()))
        archive.add("patient.json", _json(PatientSerializer(patient).data))
        archive.add("care.json", _json(_care(patient)))
        for number, exam in enumerate(patient.exams.order_by("scanned_at"), 1):
            _add_exam(archive, f"exam-{number}-{exam.scanned_at:%Y-%m-%d}", exam, admin)
        if misfiled := [_without_findings(report) for report in misfiled_reports(patient.pk)]:
            archive.add("filed-in-error.json", _json(misfiled))
        archive.add("hospital.json", _json(hospital_record(patient)))
        subjects = subjects_of(patient.service_id, patient.pk)
        events = Event.objects.filter(subject_id__in=subjects).order_by("id")
        trail = events.values("at", "actor", "action", "subject_type", "subject_id")
        archive.add("access.json", _json(list(trail)))


def _care(patient: Patient) -> dict[str, Any]:
    history = care_history(patient)
    # What was ordered in a misfiled report is about somebody else.
    history["orders"] = history["orders"].exclude(report__in=misfiled_reports(patient.pk))
    plan = plans_of([patient.pk]).get(patient.pk)
    return {"plan": plan, **CareHistorySerializer(history).data}


def _without_findings(report: Report) -> dict[str, Any]:
    """It bears this patient's name, but what it says is about somebody else."""
    return {
        "report": report.pk,
        "signer": str(report.signer),
        "signed_at": report.created_at,
        "withdrawn_at": report.addenda.filter(entered_in_error=True)[0].created_at,
    }


def _add_exam(archive: Archive, folder: str, exam: Exam, admin: User) -> None:
    # An exam that was first filed under somebody else has a withdrawn report in their name.
    reports = exam.reports.filter(content__patient__id=str(exam.patient_id)).order_by("created_at")
    notices = exam.notices.filter(Q(report=None) | Q(report__in=reports))
    answers = final_answers().filter(clip__exam=exam).select_related("reader")
    record = exam_with_clips(admin, exam) | {
        "answers": [
            AnswerSerializer(each).data | {"reader": str(each.reader), "source": each.source}
            for each in answers.order_by("created_at")
        ],
        "notices": NoticeSerializer(with_states(notices), many=True).data,
        "conversation": MessageSerializer(exam.messages.all(), many=True).data,
        "reports": ReportSerializer(reports, many=True).data,
    }
    archive.add(f"{folder}/exam.json", _json(record))
    for number, report in enumerate(reports, 1):
        archive.add(f"{folder}/report-{number}.pdf", io.BytesIO(report_pdf(report)))
        archive.add(f"{folder}/report-{number}.fhir.json", _json(report_bundle(report)))
    # The others may show somebody else's name, or be somebody else's lungs.
    for clip in exam.clips.filter(on_record(""), cleared(""), anonymised__isnull=False):
        video = files.store().stream(clip.anonymised.video)
        archive.add(f"{folder}/{clip.zone or 'clip'}-{clip.pk}.mp4", video)


def _json(value: Any) -> IO[bytes]:
    text = json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False, indent=1)
    return io.BytesIO(text.encode())
