"""The nurse's home, and what passes between her and the physician."""

from collections import defaultdict
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import lookup, services_of, user_of
from lusweb.accounts.models import Role, Service
from lusweb.analysis.serializers import ExamWithClipsSerializer
from lusweb.analysis.status import clip_statuses, with_runs
from lusweb.audit.log import record_listing, record_view
from lusweb.core.api import parsed
from lusweb.exams.access import get_exam, get_patient
from lusweb.exams.models import Clip, Exam
from lusweb.exams.patients import own_list
from lusweb.exams.serializers import PatientSerializer
from lusweb.reviews import notices
from lusweb.reviews.models import Notice
from lusweb.reviews.moving import move_exam
from lusweb.reviews.serializers import NoticeSerializer
from lusweb.reviews.signing import standing_reports

RECENT, MOST_RECENT, MOST_PATIENTS = timedelta(days=7), 20, 300


class ServiceSerializer(serializers.ModelSerializer):
    class Meta:
        model = Service
        fields = ["id", "name", "on_call_number"]


class RecentExam(serializers.Serializer):
    id = serializers.UUIDField()
    patient = PatientSerializer()
    created_at = serializers.DateTimeField()
    signed_at = serializers.DateTimeField(allow_null=True)
    needs_a_look = serializers.IntegerField(help_text="Clips with advice, a warning or a failure.")


class VisitSerializer(serializers.Serializer):
    user = serializers.IntegerField()
    name = serializers.CharField()
    services = ServiceSerializer(many=True)
    patients = PatientSerializer(many=True)
    exams = RecentExam(many=True)
    notices = NoticeSerializer(many=True)


class VisitExamSerializer(ExamWithClipsSerializer):
    notices = NoticeSerializer(many=True)
    report = serializers.UUIDField(allow_null=True)


class MoveSerializer(serializers.Serializer):
    patient = serializers.UUIDField()


class Visit(APIView):
    @extend_schema(responses=VisitSerializer)
    def get(self, request: Request) -> Response:
        """The nurse's patients, her last week's exams, and what she has yet to acknowledge."""
        services = services_of(nurse := user_of(request), Role.NURSE)
        record_listing(nurse, "visits.viewed")
        hers = Exam.objects.filter(operator=nurse, service_id__in=services).select_related(
            "patient"
        )
        recent = hers.filter(created_at__gt=timezone.now() - RECENT).order_by("-created_at")
        exams: list[Any] = list(recent[:MOST_RECENT])
        clips = defaultdict(list)
        for clip in with_runs(Clip.objects.filter(exam__in=exams, superseded_by=None)):
            clips[clip.exam_id].append(clip)
        for exam in exams:
            statuses = clip_statuses(nurse, exam, clips[exam.pk])
            exam.needs_a_look = sum(
                bool(s.advice or s.warnings or s.latest.failure) for s in statuses
            )
        # An urgent finding that its nurse has missed goes to all her colleagues.
        missed = Q(kind=Notice.Kind.URGENT, created_at__lt=timezone.now() - notices.ESCALATE_AFTER)
        waiting = notices.open_notices().filter(exam__service_id__in=services)
        home = {
            "user": nurse.pk,
            "name": str(nurse),
            "services": Service.objects.filter(pk__in=services),
            "patients": own_list(nurse, services)[:MOST_PATIENTS],
            "exams": exams,
            "notices": waiting.filter(Q(exam__operator=nurse) | missed).order_by(
                "-kind", "created_at"
            ),
        }
        return Response(VisitSerializer(home).data)


class VisitExam(APIView):
    @extend_schema(responses=VisitExamSerializer)
    def get(self, request: Request, exam_id: UUID) -> Response:
        """An exam as the nurse follows it: its clips' advice, its notices and its signed report."""
        exam = get_exam(nurse := user_of(request), exam_id, Role.NURSE)
        record_view(nurse, "exam.viewed", exam)
        followed = {
            "exam": exam,
            "clips": clip_statuses(nurse, exam),
            "notices": exam.notices.select_related("author"),
            "report": standing_reports().filter(exam=exam).values_list("pk", flat=True).first(),
        }
        return Response(VisitExamSerializer(followed).data)


class Notices(APIView):
    @extend_schema(request=NoticeSerializer, responses={201: NoticeSerializer})
    def post(self, request: Request, exam_id: UUID) -> Response:
        """Ask for a retake of one zone, or send an urgent finding ahead of the report."""
        exam = get_exam(author := user_of(request), exam_id, Role.PHYSICIAN)
        notice = notices.notify(exam, author, **parsed(NoticeSerializer, request))
        return Response(NoticeSerializer(notice).data, 201)


class Acknowledge(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, notice_id: UUID) -> Response:
        notice = lookup(Notice.objects.all(), nurse := user_of(request), notice_id, Role.NURSE)
        notices.acknowledge(notice, nurse)
        return Response(status=204)


class Move(APIView):
    @extend_schema(request=MoveSerializer, responses={204: None})
    def post(self, request: Request, exam_id: UUID) -> Response:
        """Move an unsigned exam to another patient."""
        exam = get_exam(user := user_of(request), exam_id)
        move_exam(
            exam=exam,
            patient=get_patient(user, parsed(MoveSerializer, request)["patient"]),
            by=user,
        )
        return Response(status=204)
