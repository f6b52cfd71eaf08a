"""What an export takes. The API and the command line both check with this."""

from rest_framework import serializers

from inference.tasks.scales import VIEWS
from lusweb.exams.models import Exam


class ExportOptions(serializers.Serializer):
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)
    kind = serializers.ChoiceField(Exam.Kind.values, required=False)
    view = serializers.ChoiceField(VIEWS, required=False, help_text="As the model predicted it.")
    labelled_only = serializers.BooleanField(default=False)
    frames = serializers.BooleanField(default=False)
    heatmaps = serializers.BooleanField(default=False)
