"""A signed report as a FHIR R4 bundle."""

import uuid
from typing import Any

from django.conf import settings

from lusweb.reports.models import Report
from lusweb.reports.printable import printable
from lusweb.reports.signed import amended_content, amendments

LOINC, UCUM = "http://loinc.org", "http://unitsofmeasure.org"
CHEST_ULTRASOUND = "24630-6"
VITALS = {
    "breaths": ("9279-1", "Respiratory rate", "/min"),
    "spo2": ("59408-5", "Oxygen saturation by pulse oximetry", "%"),
    "systolic": ("8480-6", "Systolic blood pressure", "mm[Hg]"),
    "pulse": ("8867-4", "Heart rate", "/min"),
    "temperature": ("8310-5", "Body temperature", "Cel"),
    "weight_kg": ("29463-7", "Body weight", "kg"),
}
Resource = dict[str, Any]


def _concept(system: str, code: str, text: str) -> Resource:
    return {"coding": [{"system": system, "code": code}], "text": text}


def _without_blanks(resource: Resource) -> Resource:
    """FHIR forbids empty strings, lists and nulls."""
    return {key: value for key, value in resource.items() if value not in (None, "", [])}


def report_bundle(report: Report) -> Resource:
    content, addenda = amended_content(report), amendments(report)
    entries: list[Resource] = []

    def add(kind: str, key: uuid.UUID | str, **fields: Any) -> Resource:
        pk = key if isinstance(key, uuid.UUID) else uuid.uuid5(report.pk, key)
        resource = _without_blanks({"resourceType": kind, "id": str(pk), **fields})
        entries.append({"fullUrl": pk.urn, "resource": resource})
        return {"reference": pk.urn}

    in_error = any(each["entered_in_error"] for each in addenda)
    who = content["patient"]
    patient = add(
        "Patient",
        uuid.UUID(who["id"]),
        name=[{"text": who["name"]}],
        birthDate=who["birth_date"],
        identifier=[{"value": who["identifier"]}] if who["identifier"] else [],
    )
    common = {"subject": patient, "effectiveDateTime": content["scanned_at"]}

    def observed(is_amended: bool) -> Resource:
        status = "entered-in-error" if in_error else "amended" if is_amended else "final"
        return {"status": status, **common}

    results = [
        add(
            "Observation",
            zone["code"],
            **observed(zone["changed"]),
            **_zone(zone, content["scale"]),
        )
        for zone in content["zones"]
    ]
    for sign, (code, text, unit) in VITALS.items():
        if (value := content["vitals"].get(sign)) is not None:
            fields = observed(value != report.content["vitals"].get(sign))
            fields["code"] = _concept(LOINC, code, text)
            fields["valueQuantity"] = {"value": value, "unit": unit, "system": UCUM, "code": unit}
            results.append(add("Observation", sign, **fields))
    conclusion = [
        content["urgent"] and "Urgent finding.",
        content["impression"],
        content["total"],
        content["count_rule"],
        "; ".join(["Vital signs: " + content["news2"], *content["vital_lines"]]),
        *(f"Limitation: {line}" for line in content["limitations"]),
        content["comparison"] and f"Comparison: {content['comparison']}",
        f"Plan: {content['plan']}",
        *(f"Addendum by {each['author']}: {each['text']}" for each in addenda),
    ]
    add(
        "DiagnosticReport",
        report.pk,
        status="entered-in-error" if in_error else "appended" if addenda else "final",
        code=_concept(LOINC, CHEST_ULTRASOUND, f"Lung ultrasound, {content['protocol']} protocol"),
        issued=addenda[-1]["at"] if addenda else content["signed_at"],
        performer=[
            add("Organization", report.service_id, name=content["service"]),
            add("Practitioner", "operator", name=[{"text": content["operator"]}]),
        ],
        resultsInterpreter=[add("Practitioner", "signer", name=[{"text": content["signer"]}])],
        result=results,
        conclusion="\n".join(filter(None, conclusion)),
        presentedForm=[
            {
                "contentType": "application/pdf",
                "url": f"{settings.PUBLIC_URL}/api/reports/{report.pk}/pdf/",
            }
        ],
        **common,
    )
    return {"resourceType": "Bundle", "type": "collection", "entry": printable(entries[::-1])}


def _zone(zone: dict[str, Any], scale: str) -> Resource:
    fields: Resource = {
        "code": _concept("urn:lusweb:scale", scale, "B-line coverage grade"),
        "bodySite": {"text": f"{zone['code']} {zone['name']}"},
        "note": [{"text": line} for line in zone["findings"]],
    }
    if zone["grade"] is None:
        return fields | {
            "dataAbsentReason": {"text": zone["limitation"] or "Not graded: pleural view"}
        }
    return fields | {"valueInteger": zone["grade"]}
