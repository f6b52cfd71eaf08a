from typing import Any
from uuid import uuid4

from rest_framework import serializers

from lusweb.accounts.models import User
from lusweb.care.conversation.models import Message
from lusweb.exams.serializers import PatientSerializer
from lusweb.reading.marks import MOST_MARKS, MarkSerializer


class NewMessageSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(default=uuid4, help_text="Choose it, so that twice is once.")
    clip = serializers.UUIDField(source="clip_id", required=False, allow_null=True)
    frame = serializers.IntegerField(min_value=0, required=False, allow_null=True)
    marks = serializers.ListField(child=MarkSerializer(), max_length=MOST_MARKS, required=False)

    class Meta:
        model = Message
        fields = ["id", "text", "is_advice", "score", "clip", "frame", "marks"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        has_frame = attrs.get("frame") is not None
        if not (attrs.get("text") or attrs.get("score") or has_frame):
            raise serializers.ValidationError("Write something first.")
        if has_frame and not attrs.get("clip_id"):
            raise serializers.ValidationError("Say which clip the frame is of.")
        if any(mark["frame"] != attrs.get("frame") for mark in attrs.get("marks", [])):
            raise serializers.ValidationError("Every mark must be on the frame that is sent.")
        return attrs | {"is_advice": bool(attrs.get("is_advice") or attrs.get("score"))}


class MessageSerializer(serializers.ModelSerializer):
    author = serializers.CharField()
    author_id = serializers.IntegerField()
    to = serializers.CharField(allow_null=True, help_text="Null if it is from a nurse.")
    zone = serializers.CharField(source="clip.zone", default="")
    marks = MarkSerializer(many=True)
    is_held = serializers.BooleanField(
        source="clip.hold", default=False, help_text="Its clip is held, so its frame is not shown."
    )

    class Meta:
        model = Message
        fields = [
            *NewMessageSerializer.Meta.fields,
            "created_at",
            "author",
            "author_id",
            "to",
            "zone",
            "is_held",
            "read_at",
        ]


class ContactSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="get_full_name")

    class Meta:
        model = User
        fields = ["id", "name", "phone"]


class ConversationSerializer(serializers.Serializer):
    user = serializers.IntegerField(help_text="Your own id.")
    messages = MessageSerializer(many=True)
    unread = serializers.ListField(child=serializers.UUIDField(), help_text="Those that await you.")
    nurses = ContactSerializer(many=True)
    physicians = ContactSerializer(many=True)


class ReadSerializer(serializers.Serializer):
    messages = serializers.ListField(child=serializers.UUIDField(), max_length=500)


class UnreadMessageSerializer(serializers.ModelSerializer):
    author = serializers.CharField()
    patient = PatientSerializer(source="exam.patient")

    class Meta:
        model = Message
        fields = ["id", "exam", "patient", "author", "created_at", "text", "is_advice"]
