from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import services_of, user_of
from lusweb.accounts.models import Role
from lusweb.audit.log import record_listing, record_view
from lusweb.care.conversation.messages import (
    TALKERS,
    mark_read,
    nurses_of,
    physicians_of,
    send_message,
    unread_messages,
    visible_messages,
)
from lusweb.care.conversation.serializers import (
    ConversationSerializer,
    MessageSerializer,
    NewMessageSerializer,
    ReadSerializer,
    UnreadMessageSerializer,
)
from lusweb.exams.access import get_exam
from lusweb.reports.pictures import marked_frame
from lusweb.web.api import parsed

MOST_LISTED = 100


class Conversation(APIView):
    @extend_schema(responses=ConversationSerializer)
    def get(self, request: Request, exam_id: UUID) -> Response:
        """An exam's messages, and the phone numbers of those who take part."""
        exam = get_exam(user := user_of(request), exam_id, *TALKERS)
        messages = visible_messages(user).filter(exam=exam).select_related("author", "to", "clip")
        if messages:
            record_view(user, "messages.viewed", exam)
        conversation = {
            "user": user.pk,
            "messages": messages,
            "unread": unread_messages(user).filter(exam=exam).values_list("pk", flat=True),
            "nurses": nurses_of(exam),
            "physicians": physicians_of(exam),
        }
        return Response(ConversationSerializer(conversation).data)

    @extend_schema(request=NewMessageSerializer, responses={201: MessageSerializer})
    def post(self, request: Request, exam_id: UUID) -> Response:
        """Write. A physician may add a marked frame, or advice on technique with a score."""
        exam = get_exam(author := user_of(request), exam_id, *TALKERS)
        message = send_message(exam=exam, author=author, **parsed(NewMessageSerializer, request))
        return Response(MessageSerializer(message).data, 201)


class Read(APIView):
    @extend_schema(request=ReadSerializer, responses={204: None})
    def post(self, request: Request, exam_id: UUID) -> Response:
        """Say that you have read these messages."""
        exam = get_exam(reader := user_of(request), exam_id, *TALKERS)
        mark_read(exam, reader, **parsed(ReadSerializer, request))
        return Response(status=204)


class Picture(APIView):
    @extend_schema(responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, exam_id: UUID, message_id: UUID) -> HttpResponse:
        """A message's frame with its marks. There is none while the clip is held."""
        exam = get_exam(user := user_of(request), exam_id, *TALKERS)
        message = get_object_or_404(visible_messages(user), exam=exam, pk=message_id)
        if message.clip is None or message.frame is None:
            raise Http404
        if (picture := marked_frame(message.clip.pk, message.frame, message.marks)) is None:
            raise Http404
        record_view(user, "clip.viewed", message.clip)
        return HttpResponse(picture, content_type="image/jpeg")


class UnreadReplies(APIView):
    @extend_schema(responses=UnreadMessageSerializer(many=True))
    def get(self, request: Request) -> Response:
        """What nurses have written that no physician has read, the oldest first."""
        services_of(physician := user_of(request), Role.PHYSICIAN)
        unread = unread_messages(physician).filter(to=None)
        if replies := unread.select_related("author", "exam__patient")[:MOST_LISTED]:
            record_listing(physician, "replies.viewed")
        return Response(UnreadMessageSerializer(replies, many=True).data)
