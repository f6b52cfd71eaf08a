from datetime import date, datetime
from typing import Any

from django.utils import timezone
from rest_framework import serializers

from lusweb.core.text import fold
from lusweb.exams.models import Exam, Patient
from lusweb.exams.news2 import MEASURES, Measure
from lusweb.exams.protocols import DEFAULT_PROTOCOL, PROTOCOLS

CONSCIOUSNESS = {
    "alert": "Alert",
    "confusion": "Newly confused",
    "voice": "Responds to voice",
    "pain": "Responds to pain",
    "unresponsive": "Unresponsive",
}
MOST_CLIPS = 100


class Measurement(serializers.FloatField):
    """Takes a decimal comma as well as a point."""

    def __init__(self, measure: Measure) -> None:
        low, high = measure.possible
        advice = f"That is not possible. It must be from {low} to {high}."
        limits = {"min_value": advice, "max_value": advice}
        super().__init__(
            min_value=low, max_value=high, required=False, allow_null=True, error_messages=limits
        )
        self._decimals = measure.decimals

    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data.replace(",", ".") if isinstance(data, str) else data)
        if value - value != 0:  # not a number, or infinite
            self.fail("invalid")
        scale = 10**self._decimals
        return int(value * scale + 0.5) / scale if self._decimals else int(value + 0.5)


class VitalsSerializer(serializers.Serializer):
    on_oxygen = serializers.BooleanField(required=False, allow_null=True)
    consciousness = serializers.ChoiceField(list(CONSCIOUSNESS), required=False, allow_null=True)

    def get_fields(self) -> dict[str, serializers.Field]:
        return {name: Measurement(each) for name, each in MEASURES.items()} | super().get_fields()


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


class NewPatientSerializer(PatientSerializer):
    service = serializers.UUIDField(required=False, help_text="Needed if you work in several.")
    not_a_duplicate = serializers.BooleanField(default=False)

    class Meta:
        model = Patient
        fields = [
            "service",
            "name",
            "birth_date",
            "identifier",
            "research_consent",
            "not_a_duplicate",
        ]
        extra_kwargs = {"birth_date": {"required": True, "allow_null": False}}


class NewExamSerializer(serializers.ModelSerializer):
    patient = serializers.UUIDField()
    vitals = VitalsSerializer(required=False)
    not_scanned = serializers.DictField(child=serializers.CharField(max_length=200), required=False)

    class Meta:
        model = Exam
        fields = [
            *("patient", "scanned_at", "protocol", "indication", "history", "position"),
            *("vitals", "worried", "not_scanned", "expected_clips"),
        ]
        extra_kwargs = {"expected_clips": {"max_value": MOST_CLIPS}}

    def validate_scanned_at(self, moment: datetime) -> datetime:
        """A phone's clock may be wrong, and that must not keep an exam from being sent."""
        return min(moment, timezone.now())

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        protocol = PROTOCOLS[attrs.get("protocol", DEFAULT_PROTOCOL)]
        if not all(map(protocol.zone, attrs.get("not_scanned", ()))):
            raise serializers.ValidationError(
                f"A skipped zone is not in the {protocol.name} protocol."
            )
        return attrs


class ExamSerializer(serializers.ModelSerializer):
    patient = PatientSerializer()
    operator = serializers.CharField()
    vitals = VitalsSerializer()
    not_scanned = serializers.DictField(child=serializers.CharField())
    news2 = serializers.CharField()

    class Meta:
        model = Exam
        fields = [
            *("id", "revision", "operator", "created_at", "signed_at", "news2"),
            *NewExamSerializer.Meta.fields,
        ]
