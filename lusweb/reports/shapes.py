"""What the schema says of signed JSON. It is sent as it was signed, so it may have more keys."""

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from lusweb.exams.serializers import ChangeSerializer


class MeasurementSerializer(serializers.Serializer):
    of = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    mm = serializers.FloatField()
    frame = serializers.IntegerField()
    typed_depth = serializers.BooleanField(help_text="Its scale is from a depth that she typed.")


class ZoneFindingsSerializer(serializers.Serializer):
    code = serializers.CharField()
    side = serializers.CharField()
    name = serializers.CharField()
    column = serializers.IntegerField()
    row = serializers.IntegerField()
    pleural_expected = serializers.BooleanField()
    findings = serializers.ListField(child=serializers.CharField())
    grade = serializers.IntegerField(allow_null=True)
    count = serializers.IntegerField(allow_null=True)
    limitation = serializers.CharField()
    changed = serializers.BooleanField(required=False)
    # Null is "not assessed". The `content` of an older report lacks these; its `amended` has them.
    sliding = serializers.BooleanField(allow_null=True, required=False)
    effusion = serializers.BooleanField(allow_null=True, required=False)
    consolidation = serializers.BooleanField(allow_null=True, required=False)
    lung_point = serializers.BooleanField(allow_null=True, required=False)
    effusion_size = serializers.CharField(required=False)
    effusion_character = serializers.CharField(required=False)
    consolidation_size = serializers.CharField(required=False)
    bronchograms = serializers.CharField(required=False)
    measurements = MeasurementSerializer(many=True, required=False)
    signs = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="The abnormal ones, in words."
    )


class OrderedScanSerializer(serializers.Serializer):
    in_days = serializers.IntegerField()
    due = serializers.DateField()
    protocol = serializers.CharField()
    note = serializers.CharField()
    nurse = serializers.CharField(allow_null=True)
    nurse_name = serializers.CharField()


class ReportFindingsSerializer(serializers.Serializer):
    zones = ZoneFindingsSerializer(many=True)
    limitations = serializers.ListField(child=serializers.CharField())
    total = serializers.CharField()
    count_rule = serializers.CharField()


class ReportContentSerializer(ReportFindingsSerializer):
    signer = serializers.CharField()
    signed_at = serializers.DateTimeField()
    comparison = serializers.CharField()
    impression = serializers.CharField()
    plan = serializers.CharField()
    urgent = serializers.BooleanField()
    next_scan = OrderedScanSerializer(required=False, allow_null=True)


class ReportedCorrectionSerializer(serializers.Serializer):
    author = serializers.CharField()
    reason = serializers.CharField()
    changes = ChangeSerializer(many=True)


class AddendumContentSerializer(serializers.Serializer):
    """Empty on a withdrawal, and on an older addendum."""

    zones = ZoneFindingsSerializer(many=True, required=False)
    corrections = ReportedCorrectionSerializer(many=True, required=False)
    next_scan = OrderedScanSerializer(required=False, help_text="Only if it orders a new one.")


@extend_schema_field(ReportContentSerializer)
class ReportContentField(serializers.JSONField):
    pass


@extend_schema_field(AddendumContentSerializer)
class AddendumContentField(serializers.JSONField):
    pass
