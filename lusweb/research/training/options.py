"""What training or a comparison takes. The API and the command line both check with this."""

from rest_framework import serializers

from inference.tasks import TASKS
from inference.tasks.lung_map import LUNG_MAP


class TrainOptions(serializers.Serializer):
    snapshot = serializers.UUIDField()
    task = serializers.ChoiceField(list(TASKS))
    name = serializers.CharField(max_length=80)
    preset = serializers.CharField(max_length=20, default="fast")
    fine_tune = serializers.BooleanField(
        default=True, help_text="From the active model, not ImageNet."
    )
    changes = serializers.ListField(
        child=serializers.CharField(max_length=80), max_length=30, default=list
    )


class CompareOptions(serializers.Serializer):
    snapshot = serializers.UUIDField()


class ReanalyseOptions(serializers.Serializer):
    task = serializers.ChoiceField(
        list(TASKS),
        default=LUNG_MAP.name,
        help_text="Clips that its model in service has read are left alone.",
    )
    since = serializers.DateField(required=False, help_text="The earliest day of scanning.")
