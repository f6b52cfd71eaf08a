"""A patient's plan, summary and due scans, as every page gets them."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from lusweb.care import due, summaries
from lusweb.care.models import Discharge, ScanOrder, Summary
from lusweb.exams.models import Exam
from lusweb.exams.news2 import MEASURES
from lusweb.exams.serializers import Measurement, PatientSerializer, VitalsSerializer


class PlanSerializer(serializers.Serializer):
    text = serializers.CharField()
    impression = serializers.CharField()
    urgent = serializers.BooleanField()
    addenda = serializers.ListField(child=serializers.CharField())
    author = serializers.CharField()
    signed_at = serializers.DateTimeField()
    scanned_at = serializers.DateTimeField()
    exam = serializers.UUIDField()
    report = serializers.UUIDField()


class SummarySerializer(serializers.ModelSerializer):
    version = serializers.IntegerField(
        min_value=0, help_text="When you send it: of the summary that you typed over, or 0."
    )
    author = serializers.CharField(read_only=True)
    dry_weight_kg = Measurement(MEASURES["weight_kg"])

    class Meta:
        model = Summary
        fields = ["version", "author", "created_at", *summaries.FIELDS]


class DischargeSerializer(serializers.ModelSerializer):
    author = serializers.CharField(read_only=True)

    class Meta:
        model = Discharge
        fields = ["author", "created_at", "reason", "undone_at"]
        read_only_fields = ["undone_at"]


class ScanOrderSerializer(serializers.ModelSerializer):
    """Of an order from `due_scans` or `with_endings`."""

    patient = PatientSerializer()
    author = serializers.CharField()
    due_on = serializers.DateField()
    note = serializers.CharField()
    nurse = serializers.SerializerMethodField(help_text="Null if it is any nurse's.")
    state = serializers.SerializerMethodField()

    class Meta:
        model = ScanOrder
        fields = [
            "id",
            "patient",
            "due_on",
            "protocol",
            "note",
            "nurse",
            "author",
            "created_at",
            "state",
        ]

    def get_nurse(self, order: Any) -> str | None:
        return str(order.nurse) if order.has_nurse else None

    @extend_schema_field(serializers.ChoiceField(due.STATES))
    def get_state(self, order: Any) -> str:
        return due.state_of(order)


class LastExamSerializer(serializers.ModelSerializer):
    vitals = VitalsSerializer()

    class Meta:
        model = Exam
        fields = ["id", "scanned_at", "indication", "history", "position", "vitals"]


class DueVisitSerializer(serializers.Serializer):
    order = ScanOrderSerializer()
    is_mine = serializers.BooleanField(help_text="It is yours, any nurse's, or missed.")
    plan = PlanSerializer(allow_null=True)
    summary = SummarySerializer(allow_null=True)
    last_exam = LastExamSerializer(allow_null=True)
