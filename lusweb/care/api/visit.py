"""The nurse's home, and what passes between her and the physician."""

import time
from collections import defaultdict
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import lookup, services_of, user_of
from lusweb.accounts.logins import BEGAN, idle_limit_s
from lusweb.accounts.models import Role, Service
from lusweb.analysis.api import exam_with_clips
from lusweb.analysis.serializers import ExamWithClipsSerializer
from lusweb.analysis.status import clip_statuses, with_runs
from lusweb.audit.log import record_listing, record_view
from lusweb.care.api.visit_serializers import (
    AcknowledgeSerializer,
    MoveSerializer,
    VisitExamSerializer,
    VisitSerializer,
)
from lusweb.care.conversation.messages import unread_messages
from lusweb.care.corrections import correct_exam
from lusweb.care.day import due_visits, patients_of
from lusweb.care.instructions import acknowledge, notices_for_home
from lusweb.care.moving import move_exam
from lusweb.exams.access import get_exam, get_patient
from lusweb.exams.models import Clip, Exam
from lusweb.exams.patients import likely_patients
from lusweb.exams.serializers import (
    NewCorrectionSerializer,
)
from lusweb.reports import notices
from lusweb.reports.models import Notice
from lusweb.reports.notice_states import with_states
from lusweb.reports.serializers import NoticeSerializer
from lusweb.reports.signed import reports_in_force
from lusweb.web.api import parsed

RECENT = timedelta(days=7)
MOST_RECENT = 200  # Her log has the rest.
MOST_PATIENTS = 300


class Visit(APIView):
    @extend_schema(responses=VisitSerializer)
    def get(self, request: Request) -> Response:
        """The nurse's day: due scans, patients, her last week's exams, and what she has yet to see."""
        services = services_of(nurse := user_of(request), Role.NURSE)
        record_listing(nurse, "visits.viewed")
        hers = Exam.objects.filter(operator=nurse, service_id__in=services).select_related(
            "patient"
        )
        waiting = notices_for_home(nurse, services)
        unread = unread_messages(nurse).filter(to=nurse).select_related("author", "exam__patient")
        tomorrow = timezone.localdate() + timedelta(days=1)  # The phone keeps its lists for a day.
        due: list[Any] = due_visits(nurse, services)
        recent = hers.filter(created_at__gt=timezone.now() - RECENT).order_by("-created_at")
        wanted = [
            *recent.values_list("pk", flat=True)[:MOST_RECENT],
            *(each.exam_id for each in waiting),
        ]
        exams: list[Any] = list(hers.filter(pk__in=wanted).order_by("-created_at"))
        clips = defaultdict(list)
        for clip in with_runs(Clip.objects.to_read().filter(exam__in=exams)):
            clips[clip.exam_id].append(clip)
        for exam in exams:
            exam.clips_to_read = clips[exam.pk]
            statuses = clip_statuses(nurse, exam, clips[exam.pk])
            exam.needs_a_look = sum(
                bool(s.advice or s.warnings or s.latest.failure) for s in statuses
            )
        began = request.session.get(BEGAN, time.time())
        home = {
            "user": nurse.pk,
            "name": str(nurse),
            "username": nurse.username,
            "server_time": timezone.now(),
            "login_idle_s": idle_limit_s(nurse),
            "login_left_s": began + settings.SESSION_COOKIE_AGE - time.time(),
            "services": Service.objects.filter(pk__in=services),
            "patients": patients_of(nurse, services)[:MOST_PATIENTS],
            "exams": exams,
            "notices": waiting,
            "due": [visit for visit in due if visit.is_mine or visit.order.due_on <= tomorrow],
            "messages": unread[:MOST_RECENT],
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
            "notices": with_states(exam.notices.all()),
            "likely_patients": likely_patients(exam),
            "report": reports_in_force().filter(exam=exam).values_list("pk", flat=True).first(),
        }
        return Response(VisitExamSerializer(followed).data)


class Notices(APIView):
    @extend_schema(request=NoticeSerializer, responses={201: NoticeSerializer})
    def post(self, request: Request, exam_id: UUID) -> Response:
        """Ask for a retake of one zone, or send an urgent finding ahead of the report."""
        exam = get_exam(author := user_of(request), exam_id, Role.PHYSICIAN)
        notice = notices.notify(exam, author, **parsed(NoticeSerializer, request))
        (notice,) = with_states(exam.notices.filter(pk=notice.pk))
        return Response(NoticeSerializer(notice).data, 201)


class Acknowledge(APIView):
    @extend_schema(request=AcknowledgeSerializer, responses={204: None})
    def post(self, request: Request, notice_id: UUID) -> Response:
        notice = lookup(Notice.objects.all(), nurse := user_of(request), notice_id, Role.NURSE)
        acknowledge(notice, nurse, **parsed(AcknowledgeSerializer, request))
        return Response(status=204)


class Corrections(APIView):
    @extend_schema(request=NewCorrectionSerializer, responses=ExamWithClipsSerializer)
    def post(self, request: Request, exam_id: UUID) -> Response:
        """Correct vital signs, time or notes, move clips to other zones, or withdraw clips or the exam."""
        exam = get_exam(nurse := user_of(request), exam_id, Role.NURSE)
        correct_exam(exam=exam, nurse=nurse, **parsed(NewCorrectionSerializer, request))
        return Response(exam_with_clips(nurse, get_exam(nurse, exam_id)))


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
