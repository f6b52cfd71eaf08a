"""One patient's whole record as a zip, for them or for their next care service."""

import io
import json
import tempfile
from typing import IO, Any

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.template.loader import render_to_string

from inference.outputs import CLIP
from lusweb.accounts.models import User
from lusweb.analysis.api import exam_with_clips
from lusweb.analysis.models import Run
from lusweb.audit.log import record
from lusweb.audit.models import Event
from lusweb.core import files
from lusweb.datasets.archive import Archive
from lusweb.exams.models import Exam, Patient
from lusweb.exams.serializers import PatientSerializer
from lusweb.reviews.fhir import report_bundle
from lusweb.reviews.models import Answer
from lusweb.reviews.notice_states import with_states
from lusweb.reviews.pdf import report_pdf
from lusweb.reviews.serializers import AnswerSerializer, NoticeSerializer, ReportSerializer


def write_handover(patient: Patient, admin: User, target: IO[bytes]) -> None:
    record(admin, "patient.handed_over", patient)
    with Archive(target, tempfile.TemporaryFile(dir=settings.SCRATCH)) as archive:
        archive.add("README.txt", io.BytesIO(render_to_string("datasets/handover.txt").encode()))
        archive.add("patient.json", _json(PatientSerializer(patient).data))
        ids = [patient.pk]
        for number, exam in enumerate(patient.exams.order_by("scanned_at"), 1):
            _add_exam(archive, f"exam-{number}-{exam.scanned_at:%Y-%m-%d}", exam, admin)
            for rows in (exam.clips, exam.reports, exam.notices):
                ids += rows.values_list("pk", flat=True)
            ids.append(exam.pk)
        events = Event.objects.filter(subject_id__in=[str(pk) for pk in ids]).order_by("id")
        trail = events.values("at", "actor", "action", "subject_type", "subject_id")
        archive.add("access.json", _json(list(trail)))


def _add_exam(archive: Archive, folder: str, exam: Exam, admin: User) -> None:
    # An exam that was first filed under somebody else has a withdrawn report in their name.
    reports = exam.reports.filter(content__patient__id=str(exam.patient_id)).order_by("created_at")
    answers = Answer.objects.filter(clip__exam=exam, is_current=True).select_related("reader")
    record = exam_with_clips(admin, exam) | {
        "answers": [
            AnswerSerializer(each).data | {"reader": str(each.reader), "source": each.source}
            for each in answers.order_by("created_at")
        ],
        "notices": NoticeSerializer(with_states(exam.notices.all()), many=True).data,
        "reports": ReportSerializer(reports, many=True).data,
    }
    archive.add(f"{folder}/exam.json", _json(record))
    for number, report in enumerate(reports, 1):
        archive.add(f"{folder}/report-{number}.pdf", io.BytesIO(report_pdf(report)))
        archive.add(f"{folder}/report-{number}.fhir.json", _json(report_bundle(report)))
    for run in Run.objects.filter(clip__exam=exam, is_current=True).select_related("clip"):
        # Either may show somebody else's name, or be somebody else's lungs.
        if not run.clip.hold and run.tags_match is not False:
            clip = files.store().stream(f"{run.folder}/{CLIP}")
            archive.add(f"{folder}/{run.clip.zone or 'clip'}-{run.clip_id}.mp4", clip)


def _json(value: Any) -> IO[bytes]:
    text = json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False, indent=1)
    return io.BytesIO(text.encode())
