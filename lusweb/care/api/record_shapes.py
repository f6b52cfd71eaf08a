"""A patient's record, as it is sent."""

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from lusweb.care.serializers import (
    DischargeSerializer,
    PlanSerializer,
    ScanOrderSerializer,
    SummarySerializer,
)
from lusweb.exams.serializers import PatientSerializer, VitalsSerializer
from lusweb.reports.shapes import ZoneFindingsSerializer


@extend_schema_field(ZoneFindingsSerializer(many=True))
class SignedZonesField(serializers.JSONField):
    pass


class UrgentFindingSerializer(serializers.Serializer):
    exam = serializers.UUIDField(source="exam_id")
    author = serializers.CharField()
    created_at = serializers.DateTimeField()
    text = serializers.CharField()


class RecordReportSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    signer = serializers.CharField()
    signed_at = serializers.DateTimeField()
    comparison = serializers.CharField()
    impression = serializers.CharField()
    plan = serializers.CharField()
    urgent = serializers.BooleanField()
    total = serializers.CharField()
    addenda = serializers.ListField(child=serializers.CharField())
    zones = SignedZonesField()


class RecordExamSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="exam.id")
    scanned_at = serializers.DateTimeField(source="exam.scanned_at")
    operator = serializers.CharField(source="exam.operator")
    protocol = serializers.CharField(source="exam.protocol")
    position = serializers.CharField(source="exam.position")
    indication = serializers.CharField(source="exam.indication")
    vitals = VitalsSerializer(source="exam.vitals")
    news2 = serializers.CharField(source="exam.news2")
    symptom_lines = serializers.ListField(child=serializers.CharField())
    is_waiting = serializers.BooleanField(source="exam.is_waiting")
    withdrawn_at = serializers.DateTimeField(source="exam.withdrawn_at", allow_null=True)
    report = RecordReportSerializer(allow_null=True, help_text="The one in force, as amended.")
    withdrawn_reports = serializers.ListField(child=serializers.UUIDField())
    urgent_findings = UrgentFindingSerializer(many=True, help_text="Sent apart from a report.")
    unlike = serializers.ListField(
        child=serializers.CharField(), help_text="Why its grades may not be comparable."
    )


class RecordSerializer(serializers.Serializer):
    patient = PatientSerializer()
    today = serializers.DateField(help_text="In the install's time zone, as due days are.")
    plan = PlanSerializer(allow_null=True)
    next_scan_due = serializers.DateField(allow_null=True)
    due = ScanOrderSerializer(many=True)
    summary = SummarySerializer(allow_null=True)
    discharge = DischargeSerializer(allow_null=True)
    unacknowledged = UrgentFindingSerializer(many=True)
    exams = RecordExamSerializer(many=True)
    exam_count = serializers.IntegerField()
    skip = serializers.IntegerField()
    page_size = serializers.IntegerField()


class TrendedZoneSerializer(serializers.Serializer):
    code = serializers.CharField()
    name = serializers.CharField()
    grade = serializers.IntegerField(allow_null=True)
    count = serializers.IntegerField(allow_null=True)
    effusion = serializers.BooleanField(allow_null=True)
    consolidation = serializers.BooleanField(allow_null=True)


@extend_schema_field(TrendedZoneSerializer(many=True))
class TrendedZonesField(serializers.JSONField):
    pass


class CourseExamSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="exam.id")
    scanned_at = serializers.DateTimeField(source="exam.scanned_at")
    vitals = VitalsSerializer(source="exam.vitals")
    zones = TrendedZonesField(help_text="Empty unless a report is in force.")
    unlike = serializers.ListField(child=serializers.CharField())


class CancellationSerializer(serializers.Serializer):
    author = serializers.CharField()
    created_at = serializers.DateTimeField()
    note = serializers.CharField()


class CareHistorySerializer(serializers.Serializer):
    summaries = SummarySerializer(many=True)
    orders = ScanOrderSerializer(many=True)
    cancellations = CancellationSerializer(many=True, help_text="Orders of no further scan.")
    discharges = DischargeSerializer(many=True)
