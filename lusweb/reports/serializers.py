from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from lusweb.exams.serializers import PatientSerializer
from lusweb.reading.models import Draft
from lusweb.reading.serializers import NEXT_SCAN, DraftSerializer, version_field
from lusweb.reports.key_frames import caption
from lusweb.reports.models import Addendum, KeyFrame, Notice, Report
from lusweb.reports.notice_states import STATES
from lusweb.reports.shapes import AddendumContentField, ReportContentField, ReportContentSerializer
from lusweb.reports.signed import amended_content


class SeenSerializer(serializers.Serializer):
    """What the page showed."""

    revision = serializers.IntegerField(help_text="The exam's revision that you read.")
    answers = serializers.ListField(
        child=serializers.UUIDField(),
        required=False,
        help_text="Your whole-clip answers, as you see them.",
    )


class SignSerializer(SeenSerializer, serializers.ModelSerializer):
    version = version_field()

    class Meta:
        model = Draft
        fields = ["comparison", "impression", "plan", "urgent", "revision", "answers", "version"]
        fields += NEXT_SCAN


class NewAddendumSerializer(SeenSerializer, serializers.ModelSerializer):
    version = version_field()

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

    def get_fields(self) -> dict[str, serializers.Field]:
        of_draft = DraftSerializer().get_fields()
        return super().get_fields() | {name: of_draft[name] for name in NEXT_SCAN}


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
    content = AddendumContentField()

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


class KeyFrameSerializer(serializers.ModelSerializer):
    caption = serializers.SerializerMethodField()

    class Meta:
        model = KeyFrame
        fields = ["id", "clip", "zone", "frame", "caption"]

    def get_caption(self, key_frame: KeyFrame) -> str:
        return caption(key_frame)


class ReportSerializer(serializers.ModelSerializer):
    content = ReportContentField()
    addenda = AddendumSerializer(many=True)
    key_frames = KeyFrameSerializer(many=True)
    amended = serializers.SerializerMethodField(help_text="`content`, with its addenda applied.")

    class Meta:
        model = Report
        fields = ["id", "exam", "content", "addenda", "amended", "key_frames"]

    @extend_schema_field(ReportContentSerializer)
    def get_amended(self, report: Report) -> dict[str, Any]:
        return amended_content(report)
