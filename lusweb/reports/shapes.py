"""What the schema says of signed JSON. It is sent as it was signed, so it may have more keys."""

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from lusweb.exams.serializers import ChangeSerializer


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


class ReportedCorrectionSerializer(serializers.Serializer):
    author = serializers.CharField()
    reason = serializers.CharField()
    changes = ChangeSerializer(many=True)


class AddendumContentSerializer(serializers.Serializer):
    """Empty on a withdrawal, and on an older addendum."""

    zones = ZoneFindingsSerializer(many=True, required=False)
    corrections = ReportedCorrectionSerializer(many=True, required=False)


@extend_schema_field(ReportContentSerializer)
class ReportContentField(serializers.JSONField):
    pass


@extend_schema_field(AddendumContentSerializer)
class AddendumContentField(serializers.JSONField):
    pass
