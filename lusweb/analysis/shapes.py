"""What the schema says of a clip's stored JSON. It is sent as it is, so it may have more keys."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from inference.tasks import TASKS
from inference.tasks.b_lines import B_LINES
from inference.tasks.lung_map import LUNG_MAP
from inference.tasks.lung_map.grading import MODELS_DISAGREE, NEAR_THRESHOLD


def whole_numbers(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), help_text=help_text)


def polyline(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=whole_numbers("x and y."), **options)


class BoxSerializer(serializers.Serializer):
    left = serializers.IntegerField()
    top = serializers.IntegerField()
    right = serializers.IntegerField()
    bottom = serializers.IntegerField()


class CoverSerializer(serializers.Serializer):
    box = BoxSerializer()
    first = serializers.IntegerField(help_text="The first frame that it covers.")
    last = serializers.IntegerField(allow_null=True, help_text="Null if it stays to the end.")


class FactsSerializer(serializers.Serializer):
    frames = serializers.IntegerField()
    duration_s = serializers.FloatField()
    still = serializers.BooleanField()
    timing_assumed = serializers.BooleanField()
    is_beam = serializers.BooleanField()
    size = whole_numbers("Width and height.")
    beam = polyline(help_text="Its outline.")
    heatmap_box = whole_numbers("Left, top, right and bottom.")
    turns = serializers.IntegerField(help_text="Quarter turns anticlockwise bring the probe up.")
    turns_are_certain = serializers.BooleanField()
    depth_changes = serializers.BooleanField(required=False)
    mm_per_px = serializers.FloatField(allow_null=True)
    covered = CoverSerializer(many=True, required=False, help_text="Not on older clips.")


class VerdictSerializer(serializers.Serializer):
    """What every task's summary has."""

    model = serializers.CharField()
    threshold = serializers.FloatField()
    span = whole_numbers("The first and last frames of the run that decided.")
    key_frame = serializers.IntegerField()
    abstained = serializers.CharField(required=False, allow_null=True)


class BLineVerdictSerializer(VerdictSerializer):
    """Runs from before the lung map have none of these."""

    count = serializers.IntegerField(required=False, allow_null=True)
    coverage = serializers.FloatField(required=False, allow_null=True)
    count_frame = serializers.IntegerField(required=False, allow_null=True)
    unsure = serializers.BooleanField(required=False)
    why_unsure = serializers.ChoiceField(
        [NEAR_THRESHOLD, MODELS_DISAGREE], required=False, allow_null=True
    )


class MapFindingSerializer(serializers.Serializer):
    probability = serializers.FloatField()
    present = serializers.BooleanField(
        allow_null=True, help_text="Null is unsure. False is not flagged, and never means absent."
    )
    threshold = serializers.FloatField()
    span = whole_numbers("The first and last frames of the run that decided.")
    key_frame = serializers.IntegerField()
    depth_mm = serializers.FloatField(required=False, allow_null=True, help_text="Of fluid.")
    depth_line = polyline(required=False, allow_null=True, help_text="Where that was measured.")
    depth_frame = serializers.IntegerField(required=False, allow_null=True)


class MapFindingsSerializer(serializers.Serializer):
    effusion = MapFindingSerializer()
    consolidation = MapFindingSerializer()


class MapVerdictSerializer(VerdictSerializer):
    """Its own threshold, span and key frame are those of its likeliest finding."""

    findings = MapFindingsSerializer()


class PredictionDetailSerializer(serializers.Serializer):
    advice = serializers.CharField(allow_null=True)

    def get_fields(self) -> dict[str, serializers.Field]:
        fuller = {B_LINES.name: BLineVerdictSerializer, LUNG_MAP.name: MapVerdictSerializer}
        verdicts = {name: fuller.get(name, VerdictSerializer)(allow_null=True) for name in TASKS}
        return super().get_fields() | verdicts


@extend_schema_field(FactsSerializer)
class FactsField(serializers.DictField):
    pass


@extend_schema_field(PredictionDetailSerializer)
class PredictionDetailField(serializers.DictField):
    pass
