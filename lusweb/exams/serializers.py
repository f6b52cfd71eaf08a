import math
import re
import uuid
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

from django.utils import timezone
from rest_framework import serializers

from lusweb.exams.folding import fold
from lusweb.exams.models import Correction, Exam, Patient
from lusweb.exams.news2 import MEASURES, Measure
from lusweb.exams.protocols import DEFAULT_PROTOCOL, PROTOCOLS, Protocol
from lusweb.exams.symptoms import SYMPTOMS, symptom_lines
from lusweb.exams.vitals import CONSCIOUSNESS
from lusweb.web.errors import Refused

MOST_CLIPS = 100
CLOCK_TOLERANCE = timedelta(minutes=1)  # A request may be this long on its way.
OLDEST_SCAN = timedelta(days=20 * 365)


class Measurement(serializers.FloatField):
    """Takes a decimal comma, its own unit after the number, and a blood pressure as 120/80."""

    def __init__(self, measure: Measure) -> None:
        low, high = measure.possible
        advice = f"That is not possible. It must be from {low} to {high}."
        limits = {"min_value": advice, "max_value": advice}
        super().__init__(
            min_value=low, max_value=high, required=False, allow_null=True, error_messages=limits
        )
        self._decimals = measure.decimals
        diastolic = r"(/\s*\d+\s*)?" if measure.unit == "mmHg" else ""
        self._suffix = re.compile(rf"{diastolic}({re.escape(measure.unit)})?\Z", re.IGNORECASE)

    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, str):
            data = self._suffix.sub("", data.strip()[:100]).replace(",", ".")
        value = super().to_internal_value(data)
        if not math.isfinite(value):
            self.fail("invalid")
        scale = 10**self._decimals
        return int(value * scale + 0.5) / scale if self._decimals else int(value + 0.5)


class VitalsSerializer(serializers.Serializer):
    on_oxygen = serializers.BooleanField(required=False, allow_null=True)
    consciousness = serializers.ChoiceField(list(CONSCIOUSNESS), required=False, allow_null=True)

    def get_fields(self) -> dict[str, serializers.Field]:
        return {name: Measurement(each) for name, each in MEASURES.items()} | super().get_fields()


class SymptomsSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            name: serializers.ChoiceField(list(each.answers), required=False, allow_null=True)
            for name, each in SYMPTOMS.items()
        }


class PatientSerializer(serializers.ModelSerializer):
    class Meta:
        model = Patient
        fields = ["id", "name", "birth_date", "identifier", "research_consent", "spo2_scale_2"]

    def validate_name(self, name: str) -> str:
        if not fold(name):
            raise serializers.ValidationError("A name needs at least one letter.")
        return name

    def validate_birth_date(self, born: date | None) -> date:
        if born is None or not date(1890, 1, 1) <= born <= timezone.localdate():
            raise serializers.ValidationError("Check the date. It must be in the past.")
        return born


class TypedPatientSerializer(PatientSerializer):
    service = serializers.UUIDField(required=False, help_text="Needed if you work in several.")

    class Meta:
        model = Patient
        fields = ["service", "name", "birth_date", "identifier", "research_consent"]
        extra_kwargs = {"birth_date": {"required": True, "allow_null": False}}


class NewPatientSerializer(TypedPatientSerializer):
    not_a_duplicate = serializers.BooleanField(default=False)

    class Meta(TypedPatientSerializer.Meta):
        fields = [*TypedPatientSerializer.Meta.fields, "not_a_duplicate"]


def check_zones(protocol: Protocol, codes: Iterable[str]) -> None:
    if not all(map(protocol.zone, codes)):
        raise Refused(f"That zone is not in the {protocol.name} protocol.")


class VisitDetailsSerializer(serializers.ModelSerializer):
    """What the nurse records, and may correct."""

    vitals = VitalsSerializer(required=False)
    symptoms = SymptomsSerializer(required=False)
    not_scanned = serializers.DictField(child=serializers.CharField(max_length=200), required=False)
    phone_time = serializers.DateTimeField(
        required=False,
        write_only=True,
        help_text="What the clock that gave `scanned_at` shows now, so that its error is removed.",
    )

    class Meta:
        model = Exam
        fields = [
            "scanned_at",
            "phone_time",
            "indication",
            "history",
            "position",
            "vitals",
            "symptoms",
            "worried",
            "not_scanned",
        ]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """A phone's clock may be wrong, and that must not keep an exam from being sent."""
        now = timezone.now()
        phone_time = attrs.pop("phone_time", now)
        if "scanned_at" in attrs:
            clock = phone_time if abs(phone_time - now) > CLOCK_TOLERANCE else now
            age = clock - attrs["scanned_at"]
            attrs["scanned_at"] = now - min(max(age, timedelta()), OLDEST_SCAN)
        return attrs


class NewExamSerializer(VisitDetailsSerializer):
    patient = serializers.UUIDField()
    new_patient = TypedPatientSerializer(
        required=False,
        help_text="One typed offline. Unless known already, they are added under the id `patient`.",
    )
    recorded_by = serializers.IntegerField(
        required=False, help_text="Her user id. On a shared phone, nobody else may send it."
    )

    class Meta:
        model = Exam
        fields = [
            *VisitDetailsSerializer.Meta.fields,
            "patient",
            "new_patient",
            "recorded_by",
            "scan_order",
            "protocol",
            "expected_clips",
        ]
        extra_kwargs = {
            "expected_clips": {"max_value": MOST_CLIPS},
            "scan_order": {"help_text": "The due scan that this is, even if it is early."},
        }

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        protocol = PROTOCOLS[attrs.get("protocol", DEFAULT_PROTOCOL)]
        check_zones(protocol, attrs.get("not_scanned", ()))
        return super().validate(attrs)


class NewCorrectionSerializer(VisitDetailsSerializer):
    id = serializers.UUIDField(default=uuid.uuid4, help_text="Your own, so that twice is once.")
    reason = serializers.CharField(max_length=300)
    zones = serializers.DictField(
        child=serializers.CharField(max_length=3), default=dict, help_text="New zones, by clip id."
    )
    withdraw_clips = serializers.ListField(child=serializers.UUIDField(), default=list)
    withdraw_exam = serializers.BooleanField(default=False)

    class Meta:
        model = Exam
        fields = [
            *VisitDetailsSerializer.Meta.fields,
            "id",
            "reason",
            "zones",
            "withdraw_clips",
            "withdraw_exam",
        ]


class ChangeSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {name: serializers.CharField() for name in ("label", "old", "new")}


class CorrectionSerializer(serializers.ModelSerializer):
    author = serializers.CharField()
    changes = ChangeSerializer(many=True)
    awaits_addendum = serializers.BooleanField()

    class Meta:
        model = Correction
        fields = ["id", "created_at", "author", "reason", "changes", "awaits_addendum"]


class ExamSerializer(VisitDetailsSerializer):
    patient = PatientSerializer()
    operator = serializers.CharField()
    operator_id = serializers.IntegerField()
    vitals = VitalsSerializer()
    symptom_lines = serializers.SerializerMethodField()
    not_scanned = serializers.DictField(child=serializers.CharField())
    news2 = serializers.CharField()
    news2_level = serializers.IntegerField(source="news2.level")
    corrections = CorrectionSerializer(many=True)

    class Meta:
        model = Exam
        fields = [
            *VisitDetailsSerializer.Meta.fields,
            "id",
            "revision",
            "patient",
            "operator",
            "operator_id",
            "protocol",
            "expected_clips",
            "spo2_scale_2",
            "created_at",
            "signed_at",
            "withdrawn_at",
            "news2",
            "news2_level",
            "symptom_lines",
            "corrections",
        ]

    def get_symptom_lines(self, exam: Exam) -> list[str]:
        return symptom_lines(exam.symptoms)
