"""What the nurse's app gets and sends."""

from rest_framework import serializers

from lusweb.accounts.models import Service
from lusweb.analysis.serializers import ExamWithClipsSerializer
from lusweb.care.conversation.serializers import UnreadMessageSerializer
from lusweb.care.serializers import DueVisitSerializer
from lusweb.exams.models import Exam
from lusweb.exams.serializers import PatientSerializer, VisitDetailsSerializer
from lusweb.reports.serializers import NoticeSerializer


class ServiceSerializer(serializers.ModelSerializer):
    class Meta:
        model = Service
        fields = ["id", "name", "on_call_number"]


class ClipPlace(serializers.Serializer):
    id = serializers.UUIDField()
    zone = serializers.CharField()


class RecentExam(VisitDetailsSerializer):
    patient = PatientSerializer()
    is_waiting = serializers.BooleanField(help_text="A physician has yet to read something.")
    news2_level = serializers.IntegerField(source="news2.level")
    clips = ClipPlace(many=True, source="clips_to_read")
    needs_a_look = serializers.IntegerField(help_text="Clips with advice, a warning or a failure.")

    class Meta:
        model = Exam
        fields = [
            *VisitDetailsSerializer.Meta.fields,
            "id",
            "patient",
            "protocol",
            "spo2_scale_2",
            "created_at",
            "signed_at",
            "withdrawn_at",
            "is_waiting",
            "news2_level",
            "clips",
            "needs_a_look",
        ]


class VisitSerializer(serializers.Serializer):
    user = serializers.IntegerField()
    name = serializers.CharField()
    username = serializers.CharField()
    server_time = serializers.DateTimeField()
    # So that a phone with no signal can lock itself when the login ends.
    login_idle_s = serializers.IntegerField()
    login_left_s = serializers.IntegerField()
    services = ServiceSerializer(many=True)
    patients = PatientSerializer(many=True)
    exams = RecentExam(many=True)
    notices = NoticeSerializer(many=True)
    due = DueVisitSerializer(many=True, help_text="Hers, and her colleagues' up to tomorrow.")
    messages = UnreadMessageSerializer(many=True)


class VisitExamSerializer(ExamWithClipsSerializer):
    notices = NoticeSerializer(many=True)
    report = serializers.UUIDField(allow_null=True)
    likely_patients = PatientSerializer(many=True, help_text="Who a patient typed offline may be.")


class AcknowledgeSerializer(serializers.Serializer):
    reply = serializers.CharField(
        max_length=300, allow_blank=True, default="", help_text="Why a retake cannot be done."
    )


class MoveSerializer(serializers.Serializer):
    patient = serializers.UUIDField()
