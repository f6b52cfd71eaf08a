"""Reading one exam."""

from typing import Any
from uuid import UUID

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import lookup, user_of
from lusweb.accounts.models import Role
from lusweb.analysis.serializers import ExamWithClipsSerializer
from lusweb.analysis.status import clip_statuses
from lusweb.audit.log import record_opening
from lusweb.care import history
from lusweb.exams.models import Exam
from lusweb.exams.patients import likely_patients
from lusweb.exams.serializers import PatientSerializer
from lusweb.exams.vitals import vital_lines
from lusweb.reading import claims, worklist
from lusweb.reading.models import Answer
from lusweb.reading.serializers import AnswerSerializer, DraftSerializer, SignedAnswerSerializer
from lusweb.reports.next_scan import nurses_of
from lusweb.reports.notice_states import with_states
from lusweb.reports.proposal import Proposal
from lusweb.reports.serializers import NoticeSerializer, ReportSerializer
from lusweb.reports.shapes import ReportContentField, ReportFindingsSerializer
from lusweb.reports.signed import amended_content, reports_in_force, signed_answers


class TrendPoint(serializers.Serializer):
    exam = serializers.UUIDField()
    scanned_at = serializers.DateTimeField()
    mean_grade = serializers.FloatField(allow_null=True)
    total = serializers.CharField()
    weight_kg = serializers.FloatField(allow_null=True)
    spo2 = serializers.FloatField(allow_null=True)
    not_comparable = serializers.ListField(child=serializers.CharField())


class SignedSerializer(serializers.Serializer):
    report = serializers.UUIDField()
    content = ReportContentField(help_text="The report, as its addenda have amended it.")
    answers = SignedAnswerSerializer(many=True)


class PreviewSerializer(ReportFindingsSerializer):
    unread = serializers.ListField(child=serializers.CharField(), help_text="A zone for each clip.")
    unassessed = serializers.IntegerField(help_text="How many answers `rest-normal` would fill in.")


class NurseSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="get_full_name")


class EarlierExamSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    scanned_at = serializers.DateTimeField()


class ReadingSerializer(ExamWithClipsSerializer):
    priority = serializers.IntegerField(source="exam.priority")
    reasons = serializers.ListField(child=serializers.CharField())
    has_late_clip = serializers.BooleanField(help_text="One arrived after signing, and is unread.")
    vital_lines = serializers.ListField(child=serializers.CharField())
    other_reader = serializers.CharField(allow_null=True)
    answers = AnswerSerializer(many=True)
    draft = DraftSerializer(allow_null=True)
    signed = SignedSerializer(allow_null=True, help_text="What is in force, whoever signed it.")
    preview = PreviewSerializer(help_text="What your signature would say now.")
    also_reading = serializers.ListField(child=serializers.CharField())
    has_later_plan = serializers.BooleanField(help_text="The plan in force is of a later scan.")
    likely_patients = PatientSerializer(many=True)
    reports = ReportSerializer(many=True)
    notices = NoticeSerializer(many=True)
    escalates_by_email = serializers.BooleanField()
    previous = ExamWithClipsSerializer(allow_null=True)
    earlier_exams = EarlierExamSerializer(many=True, help_text="The latest first.")
    trend = TrendPoint(many=True)
    nurses = NurseSerializer(many=True, help_text="Those who can be given the next scan.")
    next_exam = serializers.UUIDField(allow_null=True)


class Reading(APIView):
    @extend_schema(responses=ReadingSerializer)
    def get(self, request: Request, exam_id: UUID) -> Response:
        """All that the reading room shows. The answers and the draft are the caller's own."""
        exams = worklist.with_late_work(
            Exam.objects.select_related("patient", "operator", "claimed_by")
        )
        exam = lookup(exams, user := user_of(request), exam_id, Role.PHYSICIAN)
        record_opening(request, exam)
        statuses = clip_statuses(user, exam)
        last = history.previous_exam(exam)
        own = Answer.objects.filter(clip__exam=exam, reader=user, source=Answer.Source.CLINICAL)
        reading = {
            "exam": exam,
            "clips": statuses,
            "reasons": worklist.reasons(user, exam),
            "has_late_clip": exam.has_late_clip,
            "vital_lines": vital_lines(exam.vitals),
            "other_reader": exam.reader if exam.reader != user else None,
            "answers": own.filter(is_current=True).order_by("created_at"),
            "draft": exam.drafts.filter(physician=user).first(),
            "reports": exam.reports.prefetch_related("addenda", "key_frames").order_by(
                "created_at"
            ),
            "notices": with_states(exam.notices.all()),
            "signed": _signed(exam),
            "preview": _preview(Proposal(exam, user, statuses)),
            "also_reading": claims.also_reading(exam, user),
            "has_later_plan": history.has_later_plan(exam),
            "likely_patients": likely_patients(exam),
            "escalates_by_email": bool(settings.EMAIL_HOST),
            "previous": last and {"exam": last, "clips": clip_statuses(user, last)},
            "earlier_exams": _earlier_exams(exam),
            "trend": history.trend(exam),
            "nurses": nurses_of(exam.service_id),
            "next_exam": worklist.next_exam(user, exam),
        }
        return Response(ReadingSerializer(reading).data)


def _earlier_exams(exam: Exam) -> list[Any]:
    visits = exam.patient.exams.filter(kind=Exam.Kind.CLINICAL, withdrawn_at=None)
    earlier = visits.filter(scanned_at__lt=exam.scanned_at).order_by("-scanned_at")
    return list(earlier.values("id", "scanned_at"))


def _signed(exam: Exam) -> dict[str, Any] | None:
    if (report := reports_in_force().filter(exam=exam).first()) is None:
        return None
    return {
        "report": report.pk,
        "content": amended_content(report),
        "answers": signed_answers(exam),
    }


def _preview(proposal: Proposal) -> dict[str, Any]:
    unread = [status.clip.zone for status in proposal.unread]
    return proposal.findings | {"unread": unread, "unassessed": len(proposal.lacking_signs)}
