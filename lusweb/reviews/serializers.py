from typing import Any

from rest_framework import serializers

from inference.scales import GRADES, PARENCHYMAL, PLEURAL
from lusweb.exams.serializers import PatientSerializer
from lusweb.reviews.models import Addendum, Answer, Draft, Notice, Report

LONGEST_READ_S = 4 * 3600


class AnswerSerializer(serializers.ModelSerializer):
    shown = serializers.UUIDField(
        source="shown_id", required=False, allow_null=True, help_text="The prediction on screen."
    )
    is_complete = serializers.BooleanField(read_only=True)

    class Meta:
        model = Answer
        read_only_fields = ["clip", "blind", "scale"]
        fields = [
            *("id", "shown", "seconds", "first_frame", "last_frame", "view", "grade", "unreadable"),
            *("wrong_zone", "b_line_count", "sliding", "effusion", "consolidation"),
            *("heatmap_plausible", "comment", "is_complete", *read_only_fields),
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


class DraftSerializer(serializers.ModelSerializer):
    class Meta:
        model = Draft
        fields = ["comparison", "impression", "plan", "urgent"]


class NoticeSerializer(serializers.ModelSerializer):
    author = serializers.CharField(read_only=True)
    patient = PatientSerializer(source="exam.patient", read_only=True)

    class Meta:
        model = Notice
        read_only_fields = ["exam", "acknowledged_at", "escalated_at"]
        fields = [
            "id",
            "created_at",
            "kind",
            "zone",
            "text",
            "author",
            "patient",
            *read_only_fields,
        ]


class AddendumSerializer(serializers.ModelSerializer):
    revision = serializers.IntegerField(write_only=True)
    entered_in_error = serializers.BooleanField(default=False)

    class Meta:
        model = Addendum
        read_only_fields = ["author_name"]
        fields = ["created_at", "author_name", "text", "entered_in_error", "revision"]


class ReportSerializer(serializers.ModelSerializer):
    addenda = AddendumSerializer(many=True)

    class Meta:
        model = Report
        fields = ["id", "exam", "content", "addenda"]
