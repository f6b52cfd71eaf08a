from typing import Any

from rest_framework import serializers

from inference.scales import GRADES, PARENCHYMAL, PLEURAL
from lusweb.exams.serializers import PatientSerializer
from lusweb.reviews.answers import FINDINGS
from lusweb.reviews.models import Addendum, Answer, Draft, Notice, Report
from lusweb.reviews.notice_states import STATES
from lusweb.reviews.signed import amended_content

LONGEST_READ_S = 4 * 3600


class AnswerSerializer(serializers.ModelSerializer):
    shown = serializers.UUIDField(
        source="shown_id", required=False, allow_null=True, help_text="The prediction on screen."
    )
    is_complete = serializers.BooleanField(read_only=True)

    class Meta:
        model = Answer
        read_only_fields = ["clip", "blind", "scale", "is_signed"]
        fields = [
            "id",
            "shown",
            "seconds",
            "first_frame",
            "last_frame",
            "is_complete",
            *FINDINGS,
            *read_only_fields,
        ]
        extra_kwargs = {"grade": {"max_value": GRADES - 1}}

    def validate_seconds(self, seconds: float) -> float:
        return min(seconds, LONGEST_READ_S) if seconds > 0 else 0

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        first, last = attrs.get("first_frame"), attrs.get("last_frame")
        if (first is None) != (last is None) or (first or 0) > (last or 0):
            raise serializers.ValidationError("A range needs a first frame and a last, in order.")
        if attrs.get("unreadable") and (attrs.get("view") or attrs.get("grade") is not None):
            raise serializers.ValidationError("An unreadable clip has no view and no grade.")
        if attrs.get("grade") is not None:
            if attrs.get("view") == PLEURAL:
                raise serializers.ValidationError("B-lines are not graded on a pleural view.")
            attrs["view"] = PARENCHYMAL
        attrs["shown"] = attrs.pop("shown_id", None)
        return attrs


class SignedAnswerSerializer(AnswerSerializer):
    reader = serializers.CharField()

    class Meta(AnswerSerializer.Meta):
        fields = [*AnswerSerializer.Meta.fields, "reader"]


def _version() -> serializers.IntegerField:
    about = (
        "Of the draft that you typed over, or 0 for none. A newer draft is then not overwritten."
    )
    return serializers.IntegerField(min_value=0, required=False, help_text=about)


class DraftSerializer(serializers.ModelSerializer):
    version = _version()

    class Meta:
        model = Draft
        fields = [
            "comparison",
            "impression",
            "plan",
            "urgent",
            "is_addendum",
            "entered_in_error",
            "version",
        ]


class SeenSerializer(serializers.Serializer):
    """What the page showed."""

    revision = serializers.IntegerField(help_text="The exam's revision that you read.")
    answers = serializers.ListField(
        child=serializers.UUIDField(),
        required=False,
        help_text="Your whole-clip answers, as you see them.",
    )


class SignSerializer(SeenSerializer, serializers.ModelSerializer):
    version = _version()

    class Meta:
        model = Draft
        fields = ["comparison", "impression", "plan", "urgent", "revision", "answers", "version"]


class NewAddendumSerializer(SeenSerializer, serializers.ModelSerializer):
    version = _version()

    class Meta:
        model = Addendum
        fields = [
            "text",
            "plan",
            "comparison",
            "urgent",
            "entered_in_error",
            "revision",
            "answers",
            "version",
        ]
        extra_kwargs = {"entered_in_error": {"default": False}}


class NoticeSerializer(serializers.ModelSerializer):
    """Of a notice from `with_states`."""

    author = serializers.CharField(read_only=True)
    patient = PatientSerializer(source="exam.patient", read_only=True)
    state = serializers.ChoiceField(STATES, read_only=True)
    acknowledged_by = serializers.CharField(read_only=True, allow_null=True)

    class Meta:
        model = Notice
        read_only_fields = ["exam", "acknowledged_at", "escalated_at", "seen", "reply"]
        fields = [
            "id",
            "created_at",
            "kind",
            "zone",
            "text",
            "author",
            "patient",
            "state",
            "acknowledged_by",
            *read_only_fields,
        ]


class AddendumSerializer(serializers.ModelSerializer):
    class Meta:
        model = Addendum
        fields = [
            "id",
            "created_at",
            "author_name",
            "text",
            "plan",
            "comparison",
            "urgent",
            "entered_in_error",
            "content",
        ]


class ReportSerializer(serializers.ModelSerializer):
    addenda = AddendumSerializer(many=True)
    amended = serializers.SerializerMethodField(help_text="`content`, with its addenda applied.")

    class Meta:
        model = Report
        fields = ["id", "exam", "content", "addenda", "amended"]

    def get_amended(self, report: Report) -> dict[str, Any]:
        return amended_content(report)
