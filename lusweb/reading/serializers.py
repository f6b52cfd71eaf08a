from typing import Any

from rest_framework import serializers

from inference.tasks.scales import GRADES, PARENCHYMAL, PLEURAL
from lusweb.reading.answers import FINDINGS
from lusweb.reading.marks import MOST_MARKS, MarkSerializer
from lusweb.reading.models import Answer, Draft
from lusweb.reading.signs import DETAILS_OF, SIGN_MEASURED

LONGEST_READ_S = 4 * 3600
NEXT_SCAN = ["next_scan_in_days", "next_scan_protocol", "next_scan_note", "next_scan_nurse"]


class AnswerSerializer(serializers.ModelSerializer):
    shown = serializers.UUIDField(
        source="shown_id", required=False, allow_null=True, help_text="The prediction on screen."
    )
    is_complete = serializers.BooleanField(read_only=True)
    marks = serializers.ListField(child=MarkSerializer(), max_length=MOST_MARKS, required=False)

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
        measured = {SIGN_MEASURED.get(mark.get("of")) for mark in attrs.get("marks", [])}
        for sign, details in DETAILS_OF.items():
            if sign in measured or any(attrs.get(name) for name in details):
                if attrs.get(sign) is False:
                    raise serializers.ValidationError(f"An absent {sign} cannot be described.")
                attrs[sign] = True
        if first is not None and (attrs.get("marks") or attrs.get("key_frame") is not None):
            raise serializers.ValidationError("Marks and a key image belong to the whole clip.")
        attrs["shown"] = attrs.pop("shown_id", None)
        return attrs


class SignedAnswerSerializer(AnswerSerializer):
    reader = serializers.CharField()

    class Meta(AnswerSerializer.Meta):
        fields = [*AnswerSerializer.Meta.fields, "reader"]


def version_field() -> serializers.IntegerField:
    about = (
        "Of the draft that you typed over, or 0 for none. A newer draft is then not overwritten."
    )
    return serializers.IntegerField(min_value=0, required=False, help_text=about)


class DraftSerializer(serializers.ModelSerializer):
    version = version_field()

    class Meta:
        model = Draft
        fields = [
            "comparison",
            "drafted_comparison",
            "impression",
            "plan",
            "urgent",
            *NEXT_SCAN,
            "is_addendum",
            "entered_in_error",
            "version",
        ]
