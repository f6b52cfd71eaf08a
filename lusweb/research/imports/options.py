"""What an import takes. The API and the command line both check with this."""

from typing import Any

from rest_framework import serializers

from inference.labelled.files import FIELDS as LABEL_FIELDS
from inference.labelled.sheets.files import ENCODINGS
from lusweb.exams.protocols import DEFAULT_PROTOCOL, PROTOCOLS
from lusweb.research.imports.dates import ORDERS
from lusweb.research.imports.outcome import CONSENT_BASES
from lusweb.research.imports.patient_sheet import FIELDS as PATIENT_FIELDS

MAY_BE_UNSAID: dict[str, Any] = {"required": False, "allow_null": True}


class ImportOptions(serializers.Serializer):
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
