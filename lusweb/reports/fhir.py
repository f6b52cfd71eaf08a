"""A signed report as FHIR R4 resources, and as the bundle that is downloaded."""

import base64
import uuid
from collections.abc import Iterator
from typing import Any

from django.conf import settings

from lusweb.reports.fhir_observations import (
    LOINC,
    OUR_FINDINGS,
    TERMINOLOGY,
    Resource,
    concept,
    vital_observations,
    zone_observation,
)
from lusweb.reports.models import Report
from lusweb.reports.next_scan import order_in_words
from lusweb.reports.pdf import report_pdf
from lusweb.reports.printable import printable
from lusweb.reports.signed import amended_content, amendments

CHEST_ULTRASOUND = "24630-6"
ANY_URI = "urn:ietf:rfc:3986"  # the system of an identifier that is itself a URI
IN_ERROR = "entered-in-error"


def full_url(resource: Resource) -> str:
    return f"urn:uuid:{resource['id']}"


def _reference(resource: Resource) -> Resource:
    return {"reference": full_url(resource)}


def _resource(kind: str, pk: uuid.UUID, **fields: Any) -> Resource:
    """FHIR forbids empty strings, lists and nulls."""
    given = {key: value for key, value in fields.items() if value not in (None, "", [])}
    return {"resourceType": kind, "id": str(pk), **printable(given)}


def own_identifier(pk: uuid.UUID) -> Resource:
    return {"system": ANY_URI, "value": pk.urn}


def patient_resource(report: Report, record_numbers: str) -> Resource:
    """`record_numbers` is the system that the record number, if there is one, belongs to."""
    who = report.content["patient"]
    kind = concept(f"{TERMINOLOGY}/v2-0203", "Record number", "MR")
    number = {"type": kind, "system": record_numbers, "value": who["identifier"]}
    return _resource(
        "Patient",
        uuid.UUID(who["id"]),
        name=[{"text": who["name"]}],
        birthDate=who["birth_date"],
        identifier=[number] if who["identifier"] else [],
    )


class Resources:
    """What a report says, as it is now, of the patient whom `subject` refers to."""

    def __init__(self, report: Report, subject: Resource) -> None:
        self._report, self._subject = report, subject
        self.content, self._addenda = amended_content(report), amendments(report)
        self._in_error = any(each["entered_in_error"] for each in self._addenda)
        self.observations = list(self._observations())

    def _identified(self, kind: str, pk: uuid.UUID, status: str, **fields: Any) -> Resource:
        return _resource(
            kind,
            pk,
            identifier=[own_identifier(pk)],
            status=IN_ERROR if self._in_error else status,
            subject=self._subject,
            effectiveDateTime=self.content["scanned_at"],
            **fields,
        )

    def _observation(self, key: str, status: str, fields: Resource) -> Resource:
        return self._identified("Observation", uuid.uuid5(self._report.pk, key), status, **fields)

    def _observations(self) -> Iterator[Resource]:
        content, first = self.content, self._report.content
        is_moved = content["scanned_at"] != first["scanned_at"]
        for zone in content["zones"]:
            status = "amended" if zone["changed"] or is_moved else "final"
            yield self._observation(zone["code"], status, zone_observation(zone, content["scale"]))
        before = vital_observations(first)
        for sign, fields in vital_observations(content).items():
            status = "amended" if fields != before.get(sign) or is_moved else "final"
            yield self._observation(sign, status, fields)

    def taken_back(self) -> list[Resource]:
        """The vital signs that a correction has removed, which a receiver may still hold."""
        earlier = vital_observations(self._report.content)
        for addendum in self._report.addenda.all():
            earlier |= vital_observations(self._report.content | addendum.content)
        now = vital_observations(self.content)
        return [self._observation(s, IN_ERROR, each) for s, each in earlier.items() if s not in now]

    def diagnostic_report(
        self, *, performers: list[Resource], signer: Resource, pdf_url: str | None = None
    ) -> Resource:
        content, addenda = self.content, self._addenda
        urgent = concept(OUR_FINDINGS, "Urgent finding", "urgent")
        resource = self._identified(
            "DiagnosticReport",
            self._report.pk,
            "appended" if addenda else "final",
            category=[concept(f"{TERMINOLOGY}/v2-0074", "Diagnostic imaging", "IMG")],
            code=concept(
                LOINC, f"Lung ultrasound, {content['protocol']} protocol", CHEST_ULTRASOUND
            ),
            issued=addenda[-1]["at"] if addenda else content["signed_at"],
            performer=performers,
            resultsInterpreter=[signer],
            result=[_reference(each) for each in self.observations],
            conclusion="\n".join(filter(None, self._conclusion())),
            conclusionCode=[urgent] if content["urgent"] else [],
        )
        pdf = {
            "contentType": "application/pdf",
            "title": "Lung ultrasound report",
            "data": base64.b64encode(report_pdf(self._report)).decode(),
        }
        return resource | {"presentedForm": [pdf | {"url": pdf_url} if pdf_url else pdf]}

    def _conclusion(self) -> list[Any]:
        content = self.content
        symptoms = "; ".join(content.get("symptom_lines", ()))
        next_scan = order_in_words(content["next_scan"])
        return [
            self._in_error and "Entered in error. This report and its plan are withdrawn.",
            content["urgent"] and "Urgent finding.",
            content["impression"],
            content["total"],
            content["count_rule"],
            *(
                f"{z['code']} {z['name']}: {'; '.join(z['signs'])}"
                for z in content["zones"]
                if z["signs"]
            ),
            "; ".join(["Vital signs: " + content["news2"], *content["vital_lines"]]),
            symptoms and f"Symptoms: {symptoms}",
            *(f"Limitation: {line}" for line in content["limitations"]),
            content["comparison"] and f"Comparison: {content['comparison']}",
            f"Plan: {content['plan']}",
            next_scan and f"Next scan: {next_scan}",
            *(f"Addendum by {each['author']}: {each['text']}" for each in self._addenda),
        ]


def report_bundle(report: Report) -> Resource:
    """A collection whose first entry is the DiagnosticReport. Its record numbers are the service's."""
    patient = patient_resource(report, report.service_id.urn)
    resources = Resources(report, _reference(patient))
    service = _resource("Organization", report.service_id, name=report.content["service"])
    operator, signer = (
        _resource("Practitioner", uuid.uuid5(report.pk, who), name=[{"text": report.content[who]}])
        for who in ("operator", "signer")
    )
    diagnostic = resources.diagnostic_report(
        performers=[_reference(service), _reference(operator)],
        signer=_reference(signer),
        pdf_url=f"{settings.PUBLIC_URL}/api/reports/{report.pk}/pdf/",
    )
    entries = [diagnostic, signer, operator, service, *resources.observations[::-1], patient]
    return {
        "resourceType": "Bundle",
        "type": "collection",
        "entry": [{"fullUrl": full_url(each), "resource": each} for each in entries],
    }
