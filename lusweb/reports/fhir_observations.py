"""A report's zones and vital signs as FHIR R4 Observations. docs/fhir.md lists the codes."""

import re
from typing import Any

from lusweb.exams.vitals import vital_text
from lusweb.reading.signs import DETAILS, SIGNS

Resource = dict[str, Any]

LOINC, SNOMED, UCUM = "http://loinc.org", "http://snomed.info/sct", "http://unitsofmeasure.org"
TERMINOLOGY = "http://terminology.hl7.org/CodeSystem"
PROFILES = "http://hl7.org/fhir/StructureDefinition"
OUR_FINDINGS = "urn:lusweb:finding"  # for what has no standard code that we know of

# For each sign: R4's profile, its name, its UCUM unit, and its LOINC codes.
VITALS = {
    "breaths": ("resprate", "Respiratory rate", "/min", ["9279-1"]),
    "spo2": ("oxygensat", "Oxygen saturation by pulse oximetry", "%", ["59408-5", "2708-6"]),
    "systolic": ("bp", "Blood pressure", "mm[Hg]", ["85354-9"]),
    "pulse": ("heartrate", "Heart rate", "/min", ["8867-4"]),
    "temperature": ("bodytemp", "Body temperature", "Cel", ["8310-5"]),
    "weight_kg": ("bodyweight", "Body weight", "kg", ["29463-7"]),
}
SYSTOLIC, DIASTOLIC = "8480-6", "8462-4"
ON_OXYGEN = {True: ("371825009", "Patient on oxygen"), False: ("722742002", "Breathing room air")}
ACVPU, NEWS2_TOTAL = "1104441000000107", "1104051000000101"
CONSCIOUSNESS = {
    "alert": "248234008",
    "confusion": "130987000",
    "voice": "300202002",
    "pain": "450847001",
    "unresponsive": "422768004",
}
SIGN_CODES = {"effusion": "60046008", "consolidation": "95436008"}


def concept(system: str, text: str, *codes: str) -> Resource:
    return {"coding": [{"system": system, "code": code} for code in codes], "text": text}


def _category(code: str) -> list[Resource]:
    return [{"coding": [{"system": f"{TERMINOLOGY}/observation-category", "code": code}]}]


def _quantity(value: float, unit: str) -> Resource:
    return {"valueQuantity": {"value": value, "unit": unit, "system": UCUM, "code": unit}}


def _finding(name: str) -> Resource:
    text = name.replace("b_line", "b-line").replace("_", " ").capitalize()
    if name in SIGN_CODES:
        return concept(SNOMED, text, SIGN_CODES[name])
    return concept(OUR_FINDINGS, text, name)


def zone_observation(zone: dict[str, Any], scale: str) -> Resource:
    """Its value is the grade. A sign that was not assessed has no component."""
    components = [
        {"code": _finding(sign), "valueBoolean": zone[sign]}
        for sign in SIGNS
        if zone[sign] is not None
    ]
    if zone["count"] is not None:
        components.append({"code": _finding("b_line_count"), "valueInteger": zone["count"]})
    for name, words in DETAILS.items():
        if code := zone[name]:
            value = concept(f"{OUR_FINDINGS}:{name}", words[code], code)
            components.append({"code": _finding(name), "valueCodeableConcept": value})
    for each in zone["measurements"]:
        label = each["label"] + (", scaled by a typed depth" if each["typed_depth"] else "")
        measured = concept(OUR_FINDINGS, label, f"{each['of']}_mm")
        components.append({"code": measured, **_quantity(each["mm"], "mm")})
    fields = {
        "category": _category("imaging"),
        "code": concept("urn:lusweb:scale", "B-line coverage grade", scale),
        "bodySite": {"text": f"{zone['code']} {zone['name']}"},
        "note": [{"text": line} for line in zone["findings"]],
        "component": components,
    }
    if zone["grade"] is None:
        reason = zone["limitation"] or "Not graded: pleural view"
        return fields | {"dataAbsentReason": {"text": reason}}
    return fields | {"valueInteger": zone["grade"]}


def vital_observations(content: dict[str, Any]) -> dict[str, Resource]:
    """By sign. None has a `bodySite` or a `valueInteger`, by which a program knows the zones."""
    vitals = {sign: value for sign, value in content["vitals"].items() if value is not None}
    found = {sign: _vital_sign(sign, vitals[sign]) for sign in VITALS if sign in vitals}
    if "spo2" in found:  # Said on the reading too, for a system that shows it by itself.
        gas = vital_text("on_oxygen", vitals.get("on_oxygen"))
        found["spo2"]["note"] = [{"text": f"Air or oxygen: {gas.lower()}"}]
    if "on_oxygen" in vitals:
        code, text = ON_OXYGEN[vitals["on_oxygen"]]
        found["on_oxygen"] = {
            "category": _category("exam"),
            "code": concept(SNOMED, text, code),
            "valueBoolean": True,
        }
    if level := vitals.get("consciousness"):
        text = vital_text("consciousness", level)
        found["consciousness"] = {
            "category": _category("exam"),
            "code": concept(SNOMED, "Consciousness (ACVPU)", ACVPU),
            "valueCodeableConcept": concept(SNOMED, text, CONSCIOUSNESS[level]),
        }
    if news2 := _news2(content["news2"]):
        found["news2"] = news2
    return found


def _vital_sign(sign: str, value: float) -> Resource:
    profile, text, unit, codes = VITALS[sign]
    fields = {
        "meta": {"profile": [f"{PROFILES}/{profile}"]},
        "category": _category("vital-signs"),
        "code": concept(LOINC, text, *codes),
    }
    if sign != "systolic":
        return fields | _quantity(value, unit)
    not_asked = concept(f"{TERMINOLOGY}/data-absent-reason", "Not asked", "not-asked")
    systolic = concept(LOINC, "Systolic blood pressure", SYSTOLIC)
    diastolic = concept(LOINC, "Diastolic blood pressure", DIASTOLIC)
    return fields | {
        "component": [
            {"code": systolic, **_quantity(value, unit)},
            {"code": diastolic, "dataAbsentReason": not_asked},
        ]
    }


def _news2(signed: str) -> Resource | None:
    """From the words that were signed. Part of a score is too low, so it is given as no number."""
    if not (score_match := re.match(r"NEWS2 (at least )?(\d+),", signed)):
        return None
    fields = {
        "category": _category("survey"),
        "code": concept(SNOMED, "NEWS2 total score", NEWS2_TOTAL),
        "note": [{"text": signed}],
    }
    if score_match[1]:
        return fields | {"dataAbsentReason": {"text": signed}}
    return fields | _quantity(int(score_match[2]), "{score}")
