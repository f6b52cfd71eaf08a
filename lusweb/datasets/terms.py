"""What each of the admin's acts takes. The API and the command line both check with these."""

from typing import Any

from rest_framework import serializers

from inference.labelled_files import FIELDS as LABEL_FIELDS
from inference.models.card import TASKS
from inference.scales import PARENCHYMAL, VIEWS
from inference.sheets.files import ENCODINGS
from lusweb.datasets.dashboard import CELLS
from lusweb.datasets.imports.dates import ORDERS
from lusweb.datasets.imports.outcome import CONSENT_BASES
from lusweb.datasets.imports.patient_sheet import FIELDS as PATIENT_FIELDS
from lusweb.datasets.models import Sprint
from lusweb.exams.models import Exam
from lusweb.exams.protocols import DEFAULT_PROTOCOL, PROTOCOLS

MAY_BE_UNSAID: dict[str, Any] = {"required": False, "allow_null": True}


def checked(terms: type[serializers.Serializer], given: Any) -> dict[str, Any]:
    """As JSON, with the defaults filled in."""
    (form := terms(data=given)).is_valid(raise_exception=True)
    return dict(form.data)


class ExportTerms(serializers.Serializer):
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)
    kind = serializers.ChoiceField(Exam.Kind.values, required=False)
    view = serializers.ChoiceField(VIEWS, required=False, help_text="As the model called it.")
    labelled_only = serializers.BooleanField(default=False)
    frames = serializers.BooleanField(default=False)
    heatmaps = serializers.BooleanField(default=False)


class ImportTerms(serializers.Serializer):
    name = serializers.CharField(max_length=80, help_text="Keep it the same to add to an archive.")
    consent_basis = serializers.ChoiceField(list(CONSENT_BASES))
    consent_note = serializers.CharField(
        max_length=500, required=False, help_text="Such as the licence."
    )
    protocol = serializers.ChoiceField(list(PROTOCOLS), default=DEFAULT_PROTOCOL)
    label_column = serializers.CharField(max_length=80, required=False)
    scale = serializers.CharField(
        max_length=80, help_text="present, coverage, or your own.", **MAY_BE_UNSAID
    )
    own_patients = serializers.BooleanField(
        default=False, help_text="Its patients are your record numbers."
    )
    folder_level = serializers.IntegerField(
        min_value=1,
        max_value=9,
        help_text="Which folders are patients; 1 is the top.",
        **MAY_BE_UNSAID,
    )
    date_order = serializers.ChoiceField(ORDERS, **MAY_BE_UNSAID)
    columns = serializers.DictField(
        child=serializers.CharField(max_length=80, allow_blank=True),
        required=False,
        help_text='By field: a header, a place like "column C", or "" for none.',
    )
    tab = serializers.CharField(
        max_length=80, help_text='Its name, or a place like "tab 2".', **MAY_BE_UNSAID
    )
    encoding = serializers.ChoiceField(list(ENCODINGS), **MAY_BE_UNSAID)
    header_row = serializers.IntegerField(
        min_value=0, max_value=1000, help_text="0 if there is no header.", **MAY_BE_UNSAID
    )

    def validate_columns(self, columns: dict[str, str]) -> dict[str, str]:
        fields = [*PATIENT_FIELDS, *LABEL_FIELDS]
        if not set(columns) <= set(fields):
            raise serializers.ValidationError(f"The fields are {', '.join(fields)}.")
        return columns


class TrainTerms(serializers.Serializer):
    snapshot = serializers.UUIDField()
    task = serializers.ChoiceField(TASKS)
    name = serializers.CharField(max_length=80)
    preset = serializers.CharField(max_length=20, default="fast")
    fine_tune = serializers.BooleanField(
        default=True, help_text="From the active model, not ImageNet."
    )
    changes = serializers.ListField(
        child=serializers.CharField(max_length=80), max_length=30, default=list
    )


class CompareTerms(serializers.Serializer):
    snapshot = serializers.UUIDField()


class SprintTerms(serializers.Serializer):
    name = serializers.CharField(max_length=120)
    pool = serializers.ChoiceField(Sprint.Pool.values)
    view = serializers.ChoiceField(VIEWS, default=PARENCHYMAL)
    size = serializers.IntegerField(min_value=1, max_value=5000, default=100)
    readers = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=30)
    blind = serializers.BooleanField(default=True)
    double_read = serializers.BooleanField(default=False)
    adjudicator = serializers.CharField(required=False)


class DashboardTerms(serializers.Serializer):
    service = serializers.UUIDField(required=False, help_text="By default, all that you manage.")
    model = serializers.CharField(max_length=100, default="")
    month = serializers.RegexField(r"^2\d{3}-(0[1-9]|1[0-2])$", default="")


class CellTerms(DashboardTerms):
    cell = serializers.ChoiceField(CELLS)
    said = serializers.IntegerField(min_value=0, max_value=4, default=0)
    called = serializers.IntegerField(min_value=0, max_value=4, default=0)
    page = serializers.IntegerField(min_value=0, max_value=100_000, default=0)
