"""Claiming an exam, answering its clips, and saving a draft."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import lookup, user_of
from lusweb.accounts.models import Role
from lusweb.exams.access import get_clip, get_exam
from lusweb.reading import answers, claims, drafts
from lusweb.reading.models import Answer
from lusweb.reading.serializers import AnswerSerializer, DraftSerializer
from lusweb.web.api import parsed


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
