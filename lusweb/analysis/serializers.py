from rest_framework import serializers

from lusweb.analysis.models import Prediction
from lusweb.analysis.status import ONE_MORE, RETAKE
from lusweb.clips.models import Run
from lusweb.exams.serializers import ExamSerializer


class PredictionSerializer(serializers.ModelSerializer):
    class Meta:
        model = Prediction
        fields = [
            "id",
            "view",
            "pleural_probability",
            "view_model",
            "grade",
            "b_line_probability",
            "scale",
            "b_line_model",
            "abstained",
            "detail",
        ]


class ClipSerializer(serializers.Serializer):
    """A ClipStatus."""

    id = serializers.UUIDField(source="clip.pk")
    zone = serializers.CharField(source="clip.zone")
    sha256 = serializers.CharField(source="clip.sha256")
    superseded_by = serializers.UUIDField(source="clip.superseded_by_id", allow_null=True)
    replaces = serializers.UUIDField(source="clip.replaces_id", allow_null=True)
    withdrawn = serializers.BooleanField()
    to_read = serializers.BooleanField(source="clip.is_to_read")
    is_late = serializers.BooleanField(source="clip.is_late", help_text="Nothing signed covers it.")
    has_original = serializers.BooleanField(source="clip.has_original")
    hold = serializers.CharField(source="clip.hold")
    state = serializers.ChoiceField(Run.State.choices, source="latest.state")
    stage = serializers.CharField(source="latest.stage")
    failure = serializers.CharField(source="latest.failure")
    run = serializers.UUIDField(source="shown.pk", allow_null=True)
    facts = serializers.DictField(source="shown.facts", allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField())
    checked = serializers.BooleanField()
    advice = serializers.CharField(source="advice.text", allow_null=True)
    advice_kind = serializers.ChoiceField([RETAKE, ONE_MORE], source="advice.kind", allow_null=True)
    prediction = PredictionSerializer(allow_null=True)
    withheld = serializers.BooleanField()


class ExamWithClipsSerializer(serializers.Serializer):
    exam = ExamSerializer()
    clips = ClipSerializer(many=True)


class NewClipSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    zone = serializers.CharField(max_length=3)
    replaces = serializers.UUIDField(default=None, help_text="The clip that this is a retake of.")
    retake = serializers.BooleanField(default=False, help_text="The same, for a zone's only clip.")


class TimelineSerializer(serializers.Serializer):
    run = serializers.UUIDField()
    columns = serializers.DictField(child=serializers.ListField(child=serializers.FloatField()))


class HeatmapsSerializer(serializers.Serializer):
    run = serializers.UUIDField()
    rows = serializers.IntegerField()
    columns = serializers.IntegerField()
    levels = serializers.CharField(help_text="Base64 of one byte a cell, frame after frame.")
