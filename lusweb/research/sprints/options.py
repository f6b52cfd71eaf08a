"""What a sprint takes. The API and the command line both check with this."""

from rest_framework import serializers

from inference.tasks.scales import PARENCHYMAL, VIEWS
from lusweb.research.models import Sprint


class SprintOptions(serializers.Serializer):
    name = serializers.CharField(max_length=120)
    pool = serializers.ChoiceField(Sprint.Pool.values)
    view = serializers.ChoiceField(VIEWS, default=PARENCHYMAL)
    size = serializers.IntegerField(min_value=1, max_value=5000, default=100)
    readers = serializers.ListField(
        child=serializers.CharField(),
        min_length=1,
        max_length=30,
        error_messages={"min_length": "Choose at least one."},
    )
    blind = serializers.BooleanField(default=True, help_text="`flagged` never is.")
    findings = serializers.BooleanField(
        default=False, help_text="Also ask about fluid and consolidation. `flagged` always does."
    )
    double_read = serializers.BooleanField(default=False)
    adjudicator = serializers.CharField(required=False)
