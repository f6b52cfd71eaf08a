"""Claiming an exam, answering its clips, and saving a draft."""

import base64
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import lookup, user_of
from lusweb.accounts.models import Role
from lusweb.audit.log import record_opening
from lusweb.clips.models import anonymised_of
from lusweb.exams.access import get_clip, get_exam
from lusweb.reading import answers, claims, drafts
from lusweb.reading.m_mode import m_mode
from lusweb.reading.marks import LineSerializer, check_line
from lusweb.reading.models import Answer
from lusweb.reading.serializers import AnswerSerializer, DraftSerializer
from lusweb.storage import files
from lusweb.web.api import parsed
from lusweb.web.errors import Conflict


class ClaimSerializer(serializers.Serializer):
    take_over = serializers.BooleanField(default=False)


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


class MModeSerializer(serializers.Serializer):
    from_s = serializers.FloatField()
    to_s = serializers.FloatField()
    rows = serializers.IntegerField(help_text="From the line's start to its end.")
    columns = serializers.IntegerField(help_text="Equal steps of time.")
    levels = serializers.CharField(help_text="Base64 of one byte a cell, row after row.")


class ClipMMode(APIView):
    @extend_schema(request=LineSerializer, responses=MModeSerializer)
    def post(self, request: Request, clip_id: UUID) -> Response:
        """One line of the picture, over the eight seconds round its frame. Nothing is stored."""
        clip = get_clip(user_of(request), clip_id, Role.PHYSICIAN)
        if (anonymised := anonymised_of(clip)) is None:
            raise Conflict("This clip is not ready to be read.")
        check_line(clip, line := parsed(LineSerializer, request))
        record_opening(request, clip)
        with files.store().on_disk(anonymised.video) as path:
            strip = m_mode(path, line, anonymised.facts["duration_s"])
        rows, columns = strip.levels.shape
        levels = base64.b64encode(strip.levels.tobytes()).decode()
        return Response(vars(strip) | {"rows": rows, "columns": columns, "levels": levels})


class DraftConflictSerializer(serializers.Serializer):
    detail = serializers.CharField()
    draft = DraftSerializer(
        required=False, allow_null=True, help_text="The newer one, if that is why."
    )


class SavesDraft(APIView):
    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, drafts.StaleDraft):
            return Response(DraftConflictSerializer({"detail": exc, "draft": exc.draft}).data, 409)
        return super().handle_exception(exc)


class ExamDraft(SavesDraft):
    @extend_schema(
        request=DraftSerializer, responses={200: DraftSerializer, 409: DraftConflictSerializer}
    )
    def put(self, request: Request, exam_id: UUID) -> Response:
        """Save your text. With `is_addendum`, this begins an addendum, so that signed answers can change."""
        exam = get_exam(user := user_of(request), exam_id, Role.PHYSICIAN)
        draft = drafts.save_draft(exam, user, **parsed(DraftSerializer, request))
        return Response(DraftSerializer(draft).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, exam_id: UUID) -> Response:
        """Abandon your text, and your unsigned changes to signed answers."""
        drafts.discard_draft(get_exam(user := user_of(request), exam_id, Role.PHYSICIAN), user)
        return Response(status=204)
