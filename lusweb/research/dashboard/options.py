"""What the dashboard takes. The API and the command line both check with this."""

from rest_framework import serializers

from lusweb.research.dashboard.agreement import AXIS, COLUMNS
from lusweb.research.dashboard.figures import CELLS


class DashboardOptions(serializers.Serializer):
    service = serializers.UUIDField(required=False, help_text="By default, all that you manage.")
    model = serializers.CharField(max_length=100, default="")
    month = serializers.RegexField(r"^2\d{3}-(0[1-9]|1[0-2])$", default="")


class CellOptions(DashboardOptions):
    cell = serializers.ChoiceField(CELLS)
    said = serializers.IntegerField(
        min_value=0, max_value=len(AXIS) - 1, default=0, help_text="The row, from 0."
    )
    called = serializers.IntegerField(
        min_value=0,
        max_value=len(COLUMNS) - 1,
        default=0,
        help_text="The column. After a matrix's last comes the model's unsure.",
    )
    page = serializers.IntegerField(min_value=0, max_value=100_000, default=0)
