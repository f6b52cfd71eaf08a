"""The kinds of link. Each is a module, which is loaded only when an install uses it."""

from importlib import import_module
from typing import Any, Protocol, cast

from rest_framework.serializers import Serializer

from lusweb.exams.models import Clip
from lusweb.jobs.leases import Progress
from lusweb.reports.models import Report

# A kind's code also names its queue and its package.
NAMES = {"dicom": "PACS", "fhir": "Record system"}


class Kind(Protocol):
    """`values` are what `Settings` validated. Its write-only fields are the credentials."""

    Settings: type[Serializer]

    def check_address(self, values: dict[str, Any]) -> None:
        """Refuse an address that the operator does not allow. Called on saving and before use."""

    def test(self, values: dict[str, Any]) -> str:
        """Connect, send no patient's data, and say what was found. A failure is a `PlainError`."""

    def send(self, values: dict[str, Any], report: Report, progress: Progress) -> list[Clip]:
        """Send the report as it is now, in a way that is safe to repeat.

        It returns the clips that were left out for being held.
        `Unreachable` has it tried again, and any other `PlainError` fails it.
        """


def kind_of(code: str) -> Kind:
    return cast(Kind, import_module(f"lusweb.hospital.{code}.link"))
