"""A report as a transaction that can be posted any number of times, to the same end."""

import uuid

from lusweb.hospital.fhir.patients import by_identifier
from lusweb.reports.fhir import Resources, full_url, own_identifier, patient_resource
from lusweb.reports.fhir_observations import Resource
from lusweb.reports.models import Report


def identified_patient(report: Report, record_numbers: str) -> Resource:
    """Someone with no record number is known by our own id."""
    patient = patient_resource(report, record_numbers)
    return {"identifier": [own_identifier(uuid.UUID(patient["id"]))]} | patient


def report_transaction(report: Report, patient: Resource, known_as: str | None) -> Resource:
    """`known_as` refers to the server's own patient. With none, ours is created unless it is there.

    Staff are only named, so that no report adds to the hospital's directory.
    """
    resources = Resources(report, {"reference": known_as or full_url(patient)})
    service, operator, signer = (
        {"display": report.content[who]} for who in ("service", "operator", "signer")
    )
    diagnostic = resources.diagnostic_report(performers=[service, operator], signer=signer)
    updated = [*resources.observations, *resources.taken_back(), diagnostic]
    entries = [
        _entry(each, method="PUT", url=f"{each['resourceType']}?{_query(each)}") for each in updated
    ]
    if not known_as:
        entries.insert(
            0, _entry(patient, method="POST", url="Patient", ifNoneExist=_query(patient))
        )
    return {"resourceType": "Bundle", "type": "transaction", "entry": entries}


def _query(resource: Resource) -> str:
    return by_identifier(resource["identifier"][0])


def _entry(resource: Resource, **request: str) -> Resource:
    """The server chooses the id, and would refuse an update that named another."""
    without_id = {key: value for key, value in resource.items() if key != "id"}
    return {"fullUrl": full_url(resource), "resource": without_id, "request": request}
