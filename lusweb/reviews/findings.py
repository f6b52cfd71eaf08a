"""What a report says, put together from the signer's own answers and never from a prediction."""

from dataclasses import asdict
from typing import Any

from django.utils import timezone

from inference.scales import COVERAGE_DEFINITION, COVERAGE_GRADES, COVERAGE_SCALE, PLEURAL
from lusweb.accounts.models import User
from lusweb.analysis.status import ClipStatus
from lusweb.exams.models import Exam
from lusweb.exams.news2 import MEASURES
from lusweb.exams.protocols import SIDES, Zone
from lusweb.exams.serializers import CONSCIOUSNESS
from lusweb.reviews.models import Answer

POSITIVE_COUNT, POSITIVE_ZONES = 3, 2  # the 8-zone heart-failure rule


def describe(answer: Answer) -> str:
    if answer.unreadable:
        parts = ["Unreadable"]
    elif answer.view == PLEURAL:
        parts = ["Pleural view"]
    else:
        parts = [f"Grade {answer.grade} ({COVERAGE_GRADES[answer.grade or 0]})"]
    if answer.b_line_count is not None:
        parts.append(f"B-lines counted: {answer.b_line_count}")
    for sign in ("sliding", "effusion", "consolidation"):
        if (seen := getattr(answer, sign)) is not None:
            parts.append(f"{sign} {'present' if seen else 'absent'}")
    if answer.wrong_zone:
        parts.append("not this zone, so not counted")
    return "; ".join(parts) + (f". {answer.comment}" if answer.comment else "")


def zone_findings(
    exam: Exam, zone: Zone, statuses: list[ClipStatus], answers: list[Answer]
) -> dict[str, Any]:
    own = [answer for answer in answers if answer.clip.zone == zone.code]
    counted = [answer for answer in own if not answer.unreadable and not answer.wrong_zone]
    grades = [answer.grade for answer in counted if answer.grade is not None]
    counts = [answer.b_line_count for answer in counted if answer.b_line_count is not None]
    if counted:
        limitation = ""
    elif own:
        limitation = "no usable clip"
    elif any(status.clip.zone == zone.code for status in statuses):
        limitation = "its clip could not be shown"
    elif zone.code in exam.not_scanned:
        limitation = f"could not be scanned ({exam.not_scanned[zone.code]})"
    else:
        limitation = "no clip"
    return asdict(zone) | {
        "findings": [describe(answer) for answer in own],
        "grade": max(grades, default=None),
        "count": max(counts, default=None),
        "limitation": limitation,
    }


def coverage_total(protocol: str, zones: list[dict[str, Any]]) -> str:
    grades = [zone["grade"] for zone in zones if zone["grade"] is not None]
    if not grades:
        return "No zone was graded."
    if protocol == "blue":
        return f"{len(grades)} of {len(zones)} points graded. BLUE has no standard total."
    return f"Sum of coverage grades: {sum(grades)}, from {len(grades)} of {len(zones)} zones."


def count_rule(protocol: str, zones: list[dict[str, Any]]) -> str:
    """From counts that the physician entered. A zone with no count could be either way."""
    if protocol != "8-zone" or all(zone["count"] is None for zone in zones):
        return ""
    counts = [[zone["count"] for zone in zones if zone["side"] == side] for side in SIDES]
    positive = [sum((count or 0) >= POSITIVE_COUNT for count in side) for side in counts]
    at_most = [found + side.count(None) for found, side in zip(positive, counts, strict=True)]
    if min(positive) >= POSITIVE_ZONES:
        outcome = "positive"
    else:
        outcome = "negative" if min(at_most) < POSITIVE_ZONES else "undecided, for lack of counts"
    return (
        f"Zones with {POSITIVE_COUNT} or more B-lines: {positive[0]} right, {positive[1]} left. "
        f"The 8-zone rule is {outcome}."
    )


def vital_lines(vitals: dict[str, Any]) -> list[str]:
    lines = [
        f"{measure.label} {vitals[name]:g} {measure.unit}"
        for name, measure in MEASURES.items()
        if vitals.get(name) is not None
    ]
    if vitals.get("on_oxygen") is not None:
        lines.append("On oxygen" if vitals["on_oxygen"] else "On air")
    if vitals.get("consciousness"):
        lines.append(CONSCIOUSNESS[vitals["consciousness"]])
    return lines


def report_content(
    exam: Exam, signer: User, statuses: list[ClipStatus], answers: list[Answer], **text: Any
) -> dict[str, Any]:
    protocol, patient = exam.scan_protocol, exam.patient
    standing = [status for status in statuses if not status.clip.superseded_by_id]
    zones = [zone_findings(exam, zone, standing, answers) for zone in protocol.zones]
    limitations = [f"{z['code']} {z['name']}: {z['limitation']}" for z in zones if z["limitation"]]
    if (missing := exam.expected_clips - len(statuses)) > 0:
        limitations.append(f"Clips that had not arrived at signing: {missing}")
    if unshown := sum(status.shown is None for status in standing):
        limitations.append(f"Clips that could not be shown, and were not read: {unshown}")
    shown = [answer.shown for answer in answers if answer.shown]
    return {
        "patient": {
            "id": str(patient.pk),
            "name": patient.name,
            "birth_date": patient.birth_date and patient.birth_date.isoformat(),
            "identifier": patient.identifier,
        },
        "service": exam.service.name,
        "operator": str(exam.operator),
        "scanned_at": timezone.localtime(exam.scanned_at).isoformat(timespec="seconds"),
        "indication": exam.indication,
        "history": exam.history,
        "protocol": protocol.name,
        "columns": protocol.columns,
        "position": exam.get_position_display(),
        "vitals": exam.vitals,
        "vital_lines": vital_lines(exam.vitals),
        "news2": str(exam.news2),
        "zones": zones,
        "total": coverage_total(protocol.code, zones),
        "count_rule": count_rule(protocol.code, zones),
        "limitations": limitations,
        "scale": COVERAGE_SCALE,
        "scale_definition": COVERAGE_DEFINITION,
        "models": sorted({name for p in shown for name in (p.view_model, p.b_line_model) if name}),
        "answers": [str(answer.pk) for answer in answers],
        "signer": str(signer),
        "signed_at": timezone.localtime().isoformat(timespec="seconds"),
        **text,
    }
