"""The worklist, and reading one exam."""

from uuid import UUID

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import lookup, services_of, user_of
from lusweb.accounts.models import Role
from lusweb.analysis.serializers import ExamWithClipsSerializer
from lusweb.analysis.status import clip_statuses
from lusweb.audit.log import record_listing, record_view
from lusweb.core.api import parsed
from lusweb.exams.access import get_clip, get_exam
from lusweb.exams.serializers import PatientSerializer
from lusweb.reviews import answers, claims, history, worklist
from lusweb.reviews.findings import vital_lines
from lusweb.reviews.models import Answer, Notice
from lusweb.reviews.notices import open_notices
from lusweb.reviews.serializers import (
    AnswerSerializer,
    DraftSerializer,
    NoticeSerializer,
    ReportSerializer,
)

PAGE = 50


class WorklistQuery(serializers.Serializer):
    show = serializers.ChoiceField(worklist.FILTERS, default="waiting")
    text = serializers.CharField(max_length=200, allow_blank=True, default="")
    page = serializers.IntegerField(min_value=0, max_value=100_000, default=0)


class WorklistRow(serializers.Serializer):
    id = serializers.UUIDField()
    patient = PatientSerializer()
    operator = serializers.CharField()
    indication = serializers.CharField()
    priority = serializers.IntegerField()
    reasons = serializers.ListField(child=serializers.CharField())
    waiting_since = serializers.DateTimeField(allow_null=True)
    due_at = serializers.DateTimeField(allow_null=True)
    signed_at = serializers.DateTimeField(allow_null=True)
    reader = serializers.CharField(allow_null=True)
    clips_ready = serializers.IntegerField()
    clips_expected = serializers.IntegerField()


class WorklistSerializer(serializers.Serializer):
    exams = WorklistRow(many=True)
    more = serializers.BooleanField()
    unacknowledged = NoticeSerializer(many=True)


class TrendPoint(serializers.Serializer):
    exam = serializers.UUIDField()
    scanned_at = serializers.DateTimeField()
    mean_grade = serializers.FloatField(allow_null=True)
    total = serializers.CharField()
    weight_kg = serializers.FloatField(allow_null=True)
    spo2 = serializers.FloatField(allow_null=True)
    not_comparable = serializers.ListField(child=serializers.CharField())


class ReadingSerializer(ExamWithClipsSerializer):
    priority = serializers.IntegerField(source="exam.priority")
    reasons = serializers.ListField(child=serializers.CharField())
    has_late_clip = serializers.BooleanField(help_text="One arrived after signing, and is unread.")
    vital_lines = serializers.ListField(child=serializers.CharField())
    other_reader = serializers.CharField(allow_null=True)
    answers = AnswerSerializer(many=True)
    draft = DraftSerializer(allow_null=True)
    reports = ReportSerializer(many=True)
    notices = NoticeSerializer(many=True)
    escalates_by_email = serializers.BooleanField()
    previous = ExamWithClipsSerializer(allow_null=True)
    trend = TrendPoint(many=True)
    next_exam = serializers.UUIDField(allow_null=True)


class ClaimSerializer(serializers.Serializer):
    take_over = serializers.BooleanField(default=False)


class Worklist(APIView):
    @extend_schema(request=WorklistQuery, responses=WorklistSerializer)
    def post(self, request: Request) -> Response:
        """Fifty exams at a time. It is posted, so that a search is never in a URL."""
        services = services_of(user := user_of(request), Role.PHYSICIAN)
        query = parsed(WorklistQuery, request)
        record_listing(user, "worklist.viewed")
        start = query["page"] * PAGE
        exams = list(worklist.worklist(user, query["show"], query["text"])[start:][: PAGE + 1])
        urgent = open_notices().filter(kind=Notice.Kind.URGENT, exam__service_id__in=services)
        unacknowledged = NoticeSerializer(urgent[:PAGE], many=True).data
        rows = worklist.rows(user, exams[:PAGE])
        return Response(
            {"exams": rows, "more": len(exams) > PAGE, "unacknowledged": unacknowledged}
        )


class Reading(APIView):
    @extend_schema(responses=ReadingSerializer)
    def get(self, request: Request, exam_id: UUID) -> Response:
        """All that the reading room shows. The answers and the draft are the caller's own."""
        exam = get_exam(user := user_of(request), exam_id, Role.PHYSICIAN)
        record_view(user, "exam.viewed", exam)
        last = history.previous_exam(exam)
        own = Answer.objects.filter(clip__exam=exam, reader=user, source=Answer.Source.CLINICAL)
        reading = {
            "exam": exam,
            "clips": clip_statuses(user, exam),
            "reasons": worklist.reasons(user, exam),
            "has_late_clip": worklist.has_late_clip(exam),
            "vital_lines": vital_lines(exam.vitals),
            "other_reader": exam.reader if exam.reader != user else None,
            "answers": own.filter(is_current=True).order_by("created_at"),
            "draft": exam.drafts.filter(physician=user).first(),
            "reports": exam.reports.prefetch_related("addenda").order_by("created_at"),
            "notices": exam.notices.select_related("author"),
            "escalates_by_email": bool(settings.EMAIL_HOST),
            "previous": last and {"exam": last, "clips": clip_statuses(user, last)},
            "trend": history.trend(exam),
            "next_exam": worklist.next_exam(user, exam),
        }
        return Response(ReadingSerializer(reading).data)


class Claim(APIView):
    @extend_schema(request=ClaimSerializer, responses={204: None})
    def post(self, request: Request, exam_id: UUID) -> Response:
        """Claim the exam for five minutes, unless a colleague holds it."""
        exam = get_exam(user := user_of(request), exam_id, Role.PHYSICIAN)
        claims.claim(exam, user, **parsed(ClaimSerializer, request))
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, exam_id: UUID) -> Response:
        claims.release(get_exam(user := user_of(request), exam_id, Role.PHYSICIAN), user)
        return Response(status=204)


class Answers(APIView):
    @extend_schema(request=AnswerSerializer, responses={201: AnswerSerializer})
    def post(self, request: Request, clip_id: UUID) -> Response:
        """Answer for the whole clip, replacing your last answer, or label a range of frames."""
        clip = get_clip(reader := user_of(request), clip_id, Role.PHYSICIAN)
        answer = answers.save_answer(clip=clip, reader=reader, **parsed(AnswerSerializer, request))
        return Response(AnswerSerializer(answer).data, 201)


class AnswerDetail(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, answer_id: UUID) -> Response:
        """Withdraw one of your own answers."""
        own = Answer.objects.filter(reader=(reader := user_of(request)))
        answers.withdraw_answer(lookup(own, reader, answer_id, Role.PHYSICIAN))
        return Response(status=204)
