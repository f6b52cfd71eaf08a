"""The link to a record system: its settings, its test, and sending."""

import uuid
from typing import Any

from rest_framework import serializers

from inference.errors import PlainError
from lusweb.exams.models import Clip
from lusweb.hospital.fhir.patients import find_patient, search
from lusweb.hospital.fhir.server import FHIR_JSON, connected, dicts_in
from lusweb.hospital.fhir.transaction import identified_patient, report_transaction
from lusweb.jobs.hosts import check_url
from lusweb.jobs.leases import Progress
from lusweb.reports.models import Report


def _optional(max_length: int) -> serializers.CharField:
    return serializers.CharField(max_length=max_length, allow_blank=True, default="")


class Settings(serializers.Serializer):
    url = serializers.RegexField(
        r"^[^?#\s]+\Z", max_length=500, error_messages={"invalid": "Give the base address alone."}
    )
    identifier_system = serializers.RegexField(
        r"^[a-z]+:[!-~]+\Z",
        max_length=255,
        error_messages={"invalid": "Give a URI, such as https://hospital.example.org/mrn."},
    )
    creates_patients = serializers.BooleanField(default=False)
    username = _optional(200)
    secret = serializers.RegexField(
        r"^[ -~]+\Z",
        max_length=8000,
        write_only=True,
        required=False,
        allow_blank=True,
        error_messages={"invalid": "It must be one line of plain ASCII."},
    )
    token_url = _optional(500)
    scope = _optional(500)

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if values["token_url"] and not values["username"]:
            raise serializers.ValidationError("A token address needs a client ID.")
        if values["username"] and not values.get("secret"):
            raise serializers.ValidationError("A user name or client ID needs its secret.")
        return values


def check_address(values: dict[str, Any]) -> None:
    for url in filter(None, (values["url"], values.get("token_url"))):
        check_url(url)


def test(values: dict[str, Any]) -> str:
    """Servers describe themselves to anybody, so only the search tries the credentials."""
    with connected(values) as server:
        capabilities = server.ask("GET", "/metadata", expect="CapabilityStatement")
        if not (version := str(capabilities.get("fhirVersion"))[:12]).startswith("4.0"):
            raise PlainError(f"The record system speaks FHIR {version}. Only R4 (4.0) will do.")
        offered = [
            each
            for rest in dicts_in(capabilities.get("rest"))
            for each in dicts_in(rest.get("interaction"))
        ]
        if not any(each.get("code") == "transaction" for each in offered):
            raise PlainError("The record system does not say that it takes transactions.")
        search(server, {"system": values["identifier_system"], "value": str(uuid.uuid4())})
    return f"It speaks FHIR {version}, takes transactions, and lets us search for a patient."


def send(values: dict[str, Any], report: Report, progress: Progress) -> list[Clip]:
    patient = identified_patient(report, values["identifier_system"])
    with connected(values) as server:
        progress("finding the patient")
        if not ((known_as := find_patient(server, patient)) or values.get("creates_patients")):
            raise PlainError(
                "The record system has no patient with this record number."
                if report.content["patient"]["identifier"]
                else "The report was signed with no record number to find its patient by."
            )
        bundle = report_transaction(report, patient, known_as)
        progress("sending")  # It stops here if an addendum has overtaken this.
        headers = {"Content-Type": FHIR_JSON, "Prefer": "return=minimal"}
        answer = server.ask("POST", "", expect="Bundle", json=bundle, headers=headers)
    responses = dicts_in([entry.get("response") for entry in dicts_in(answer.get("entry"))])
    stored = sum(str(each.get("status")).startswith("2") for each in responses)
    if answer.get("type") != "transaction-response" or stored != len(bundle["entry"]):
        raise PlainError("The record system did not confirm that it stored the whole report.")
    return []
