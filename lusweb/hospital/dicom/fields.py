"""The fields in which an admin describes the other end of a DICOM connection."""

from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from rest_framework import serializers

MOST_PEM = 20_000


class AeTitle(serializers.RegexField):
    def __init__(self, **options: Any) -> None:
        advice = {"invalid": "Use 1 to 16 plain letters, digits or signs, with no backslash."}
        super().__init__(r"^[ -\[\]-~]{1,16}$", error_messages=advice, **options)


class Certificates(serializers.CharField):
    """PEM text. Nothing but its certificates is kept, so a key pasted with them is never shown."""

    def __init__(self, *, only_first: bool = False) -> None:
        super().__init__(max_length=MOST_PEM, allow_blank=True, default="")
        self._most = 1 if only_first else None

    def to_internal_value(self, data: Any) -> str:
        try:
            found = x509.load_pem_x509_certificates(super().to_internal_value(data).encode())
        except (ValueError, x509.InvalidVersion):
            raise serializers.ValidationError(
                "Paste the text from -----BEGIN CERTIFICATE----- to its end."
            ) from None
        return "".join(each.public_bytes(Encoding.PEM).decode() for each in found[: self._most])
