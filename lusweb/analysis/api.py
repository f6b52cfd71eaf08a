"""Sending an exam and following its clips."""

from typing import Any
from uuid import UUID

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import services_of, user_of
from lusweb.accounts.models import Role, User
from lusweb.analysis.serializers import ClipSerializer, ExamWithClipsSerializer, NewClipSerializer
from lusweb.analysis.status import clip_status, clip_statuses
from lusweb.audit.log import record, record_view
from lusweb.clips import intake
from lusweb.clips.retakes import chosen_for_retake
from lusweb.exams.access import get_clip, get_exam
from lusweb.exams.models import Exam
from lusweb.exams.serializers import NewExamSerializer
from lusweb.exams.submit import receive_exam
from lusweb.web.api import parsed


def exam_with_clips(user: User, exam: Exam) -> Any:
    return ExamWithClipsSerializer({"exam": exam, "clips": clip_statuses(user, exam)}).data


class ExamDetail(APIView):
    @extend_schema(responses=ExamWithClipsSerializer)
    def get(self, request: Request, exam_id: UUID) -> Response:
        exam = get_exam(user := user_of(request), exam_id)
        record_view(user, "exam.viewed", exam)
        return Response(exam_with_clips(user, exam))

    @extend_schema(
        request=NewExamSerializer, responses=dict.fromkeys((200, 201), ExamWithClipsSerializer)
    )
    def put(self, request: Request, exam_id: UUID) -> Response:
        """Submit an exam under a random id of your own. Sending it again changes nothing."""
        services_of(nurse := user_of(request), Role.NURSE)
        exam, is_new = receive_exam(pk=exam_id, nurse=nurse, **parsed(NewExamSerializer, request))
        return Response(exam_with_clips(nurse, exam), 201 if is_new else 200)


class ExamClips(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=NewClipSerializer, responses={201: ExamWithClipsSerializer})
    def post(self, request: Request, exam_id: UUID) -> Response:
        """Add a clip in one request. On a poor link, use the resumable /api/uploads/."""
        exam = get_exam(nurse := user_of(request), exam_id, Role.NURSE)
        given = parsed(NewClipSerializer, request)
        file, zone = given["file"], given["zone"]
        intake.check_room(exam, zone, file.size)
        replaces = chosen_for_retake(exam, zone, given["replaces"], given["retake"])
        intake.add_clip(exam=exam, zone=zone, file=file.file, by=nurse, replaces=replaces)
        return Response(exam_with_clips(nurse, exam), 201)


class ClipDetail(APIView):
    @extend_schema(responses=ClipSerializer)
    def get(self, request: Request, clip_id: UUID) -> Response:
        user = user_of(request)
        return Response(ClipSerializer(clip_status(user, get_clip(user, clip_id))).data)


class ClipRuns(APIView):
    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request, clip_id: UUID) -> Response:
        """Analyse the clip again. Earlier predictions stay as they were."""
        clip = get_clip(user_of(request), clip_id, Role.PHYSICIAN, Role.ADMIN)
        with transaction.atomic():
            clip.exam.lock()
            intake.queue_run(clip)
            clip.exam.touch()
            record(request.user, "clip.rerun", clip)
        return Response(status=202)
