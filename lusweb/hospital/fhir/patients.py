"""Finding a report's patient in the record system. Never guess, and never change its record."""

import re
from urllib.parse import urlencode

from inference.errors import PlainError
from lusweb.hospital.fhir.server import Server, dicts_in
from lusweb.reports.fhir_observations import Resource


def by_identifier(identifier: Resource) -> str:
    """A search's query. Unescaped, a comma in a record number would mean "or"."""
    system, value = (
        re.sub(r"[\\,$|]", r"\\\g<0>", identifier[part]) for part in ("system", "value")
    )
    return urlencode({"identifier": f"{system}|{value}"})


def search(server: Server, identifier: Resource) -> list[Resource]:
    """It is posted, so that the number is in nobody's log of addresses."""
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Prefer": "handling=strict"}
    query = by_identifier(identifier)
    found = server.ask("POST", "/Patient/_search", expect="Bundle", data=query, headers=headers)
    resources = dicts_in([entry.get("resource") for entry in dicts_in(found.get("entry"))])
    patients = [each for each in resources if each.get("resourceType") == "Patient"]
    if not all(_has(each, identifier) for each in patients):
        raise PlainError("Asked for one record number, the record system gave another patient.")
    return patients


def _has(patient: Resource, identifier: Resource) -> bool:
    """A server may ignore case in a search."""
    held = dicts_in(patient.get("identifier"))
    values = (str(each.get("value")) for each in held if each.get("system") == identifier["system"])
    return identifier["value"].casefold() in map(str.casefold, values)


def find_patient(server: Server, ours: Resource) -> str | None:
    """A reference to the one patient with this identifier and this date of birth."""
    if not (found := search(server, ours["identifier"][0])):
        return None
    in_use = [each for each in found if not _is_replaced(each)]
    if not in_use:
        raise PlainError("The record with this number has been merged into another, or closed.")
    if len(in_use) > 1:
        raise PlainError("The record system has several patients with this record number.")
    if not ours.get("birthDate") or in_use[0].get("birthDate") != ours["birthDate"]:
        raise PlainError(
            "The record system's patient with this record number has another date of birth, or none."
        )
    return f"Patient/{in_use[0]['id']}"


def _is_replaced(patient: Resource) -> bool:
    links = dicts_in(patient.get("link"))
    return patient.get("active") is False or any(
        each.get("type") == "replaced-by" for each in links
    )
