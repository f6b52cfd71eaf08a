"""What the schema says of a clip's stored JSON. It is sent as it is, so it may have more keys."""

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from inference.tasks import TASKS


def whole_numbers(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), help_text=help_text)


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
    beam = serializers.ListField(child=whole_numbers("x and y."), help_text="Its outline.")
    heatmap_box = whole_numbers("Left, top, right and bottom.")
    mm_per_px = serializers.FloatField(allow_null=True)
    covered = CoverSerializer(many=True, required=False, help_text="Not on older clips.")


class VerdictSerializer(serializers.Serializer):
    """What every task's summary has."""

    model = serializers.CharField()
    threshold = serializers.FloatField()
    span = whole_numbers("The first and last frames of the run that decided.")
    key_frame = serializers.IntegerField()
    abstained = serializers.CharField(required=False, allow_null=True)


class PredictionDetailSerializer(serializers.Serializer):
    advice = serializers.CharField(allow_null=True)

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {name: VerdictSerializer(allow_null=True) for name in TASKS}


@extend_schema_field(FactsSerializer)
class FactsField(serializers.DictField):
    pass


@extend_schema_field(PredictionDetailSerializer)
class PredictionDetailField(serializers.DictField):
    pass
