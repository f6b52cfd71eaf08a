from collections.abc import Callable
from functools import partial
from typing import Any

from rest_framework import serializers

from inference.runtime.signs import FINDINGS
from inference.tasks import TASKS
from inference.tasks.advice import ADVICE
from lusweb.analysis.predictions import OUTPUTS, by_api_key, summaries
from lusweb.analysis.shapes import FactsField, PredictionDetailField, polyline
from lusweb.analysis.status import ONE_MORE, RETAKE
from lusweb.clips.models import Run
from lusweb.exams.serializers import ExamSerializer


class PredictionSerializer(serializers.Serializer):
    """All of one run's predictions. Its id is what an answer says was shown."""

    id = serializers.UUIDField()
    abstained = serializers.CharField()
    detail = PredictionDetailField(help_text="Each task's summary, and the advice.")

    def get_fields(self) -> dict[str, serializers.Field]:
        field_for: dict[type, Callable[[], serializers.Field]] = {
            str: serializers.CharField,
            bool: partial(serializers.BooleanField, allow_null=True),
            int: partial(serializers.IntegerField, allow_null=True),
            float: partial(serializers.FloatField, allow_null=True),
        }
        return super().get_fields() | {each.api_key: field_for[each.kind]() for each in OUTPUTS}

    def to_representation(self, run: Run) -> dict[str, Any]:
        detail = dict.fromkeys(TASKS) | summaries(run) | {"advice": ADVICE.get(run.abstained)}
        fields = {"id": run.pk, "abstained": run.abstained, "detail": detail}
        return super().to_representation(fields | by_api_key(run))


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
    run = serializers.UUIDField(source="current.pk", allow_null=True)
    facts = FactsField(source="anonymised.facts", allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField())
    checked = serializers.BooleanField()
    advice = serializers.CharField(source="advice.text", allow_null=True)
    advice_kind = serializers.ChoiceField([RETAKE, ONE_MORE], source="advice.kind", allow_null=True)
    prediction = PredictionSerializer(source="visible", allow_null=True)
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


class OutlinedFrameSerializer(serializers.Serializer):
    """Polylines of [x, y], in the clip's pixels. A closed one ends on its first point."""

    def get_fields(self) -> dict[str, serializers.Field]:
        names = ("pleural_line", "b_lines", *FINDINGS, "rib_shadows", "organ")
        return {name: serializers.ListField(child=polyline()) for name in names}


class OutlinesSerializer(serializers.Serializer):
    frames = OutlinedFrameSerializer(many=True)
