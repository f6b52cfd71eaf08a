"""What a report says, put together from the signer's own answers and never from a prediction."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.utils import timezone

from inference.tasks.scales import COVERAGE_DEFINITION, COVERAGE_SCALE
from lusweb.accounts.models import User
from lusweb.analysis.models import Prediction
from lusweb.analysis.status import ClipStatus
from lusweb.exams.models import Exam
from lusweb.exams.protocols import SIDES, Zone
from lusweb.exams.symptoms import symptom_lines
from lusweb.exams.vitals import vital_lines
from lusweb.reading.models import Answer
from lusweb.reading.signs import NORMAL_SIGNS
from lusweb.reports.notice_states import DECLINED, OWED, retakes
from lusweb.reports.zones import describe, zone_signs

POSITIVE_COUNT, POSITIVE_ZONES = 3, 2  # the 8-zone heart-failure rule


def zone_findings(
    exam: Exam, zone: Zone, statuses: list[ClipStatus], answers: list[Answer]
) -> dict[str, Any]:
    own = [answer for answer in answers if answer.clip.zone == zone.code]
    counted = [answer for answer in own if answer.is_counted]
    grades = [answer.grade for answer in counted if answer.grade is not None]
    counts = [answer.b_line_count for answer in counted if answer.b_line_count is not None]
    if counted:
        limitation = ""
    elif any(status.clip.zone == zone.code for status in unread_clips(statuses, answers)):
        limitation = "its clip has not been read yet"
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
        **zone_signs(own),
    }


def coverage_total(protocol: str, zones: list[dict[str, Any]]) -> str:
    grades = [zone["grade"] for zone in zones if zone["grade"] is not None]
    if not grades:
        return "No zone was graded."
    if protocol == "blue":
        return f"{len(grades)} of {len(zones)} points graded. BLUE has no standard total."
    return f"Sum of coverage grades: {sum(grades)}, from {len(grades)} of {len(zones)} zones."


def count_rule(protocol: str, zones: list[dict[str, Any]]) -> str:
    """From counts that the physician typed or accepted. A zone with none could be either way."""
    if protocol != "8-zone" or all(zone["count"] is None for zone in zones):
        return ""
    positive = Counter(zone["side"] for zone in zones if (zone["count"] or 0) >= POSITIVE_COUNT)
    uncounted = Counter(zone["side"] for zone in zones if zone["count"] is None)
    if all(positive[side] >= POSITIVE_ZONES for side in SIDES):
        outcome = "positive"
    elif any(positive[side] + uncounted[side] < POSITIVE_ZONES for side in SIDES):
        outcome = "negative"
    else:
        outcome = "undecided, for lack of counts"
    return (
        f"Zones with {POSITIVE_COUNT} or more B-lines: {positive['R']} right, {positive['L']} left. "
        f"The 8-zone rule is {outcome}."
    )


def unread_clips(statuses: list[ClipStatus], answers: list[Answer]) -> list[ClipStatus]:
    """Those with no answer that can be shown, or soon may be."""
    answered = {answer.clip_id for answer in answers}
    return [
        status
        for status in statuses
        if status.clip.is_to_read
        and status.clip.pk not in answered
        and (status.anonymised or status.is_in_pipeline)
    ]


def _limitations(exam: Exam, statuses: list[ClipStatus], answers: list[Answer]) -> Iterator[str]:
    """All but the zones that have no finding at all."""
    counted = [answer for answer in answers if answer.is_counted]
    for sign in NORMAL_SIGNS:
        assessed = {answer.clip.zone for answer in counted if getattr(answer, sign) is not None}
        if left := {answer.clip.zone for answer in counted} - assessed:
            in_order = (zone.code for zone in exam.scan_protocol.zones if zone.code in left)
            yield f"{sign.capitalize()} was not assessed in {', '.join(in_order)}"
    for notice in retakes().filter(exam=exam):
        if notice.retake_state == OWED:
            yield f"{notice.zone}: a retake was asked for, and had not arrived"
        elif notice.retake_state == DECLINED:
            yield f"{notice.zone}: a retake was asked for, and could not be done ({notice.reply})"
    if missing := exam.clips_missing(sum(not status.clip.replaces_id for status in statuses)):
        yield f"Clips that had not arrived at signing: {missing}"
    if unread := unread_clips(statuses, answers):
        yield f"Clips that had not been read yet: {', '.join(each.clip.zone for each in unread)}"
    failed = [s for s in statuses if s.clip.is_to_read and not (s.anonymised or s.is_in_pipeline)]
    if failed:
        yield f"Clips that could not be shown, and were not read: {len(failed)}"


def exam_findings(exam: Exam, statuses: list[ClipStatus], answers: list[Answer]) -> dict[str, Any]:
    """The part of a report that an addendum gives afresh."""
    protocol = exam.scan_protocol
    to_read = [status for status in statuses if status.clip.is_to_read]
    zones = [zone_findings(exam, zone, to_read, answers) for zone in protocol.zones]
    gaps = [f"{z['code']} {z['name']}: {z['limitation']}" for z in zones if z["limitation"]]
    shown = Prediction.objects.filter(run__in=[each.shown_id for each in answers if each.shown_id])
    return {
        "scanned_at": timezone.localtime(exam.scanned_at).isoformat(timespec="seconds"),
        "indication": exam.indication,
        "history": exam.history,
        "position": exam.get_position_display(),
        "vitals": exam.vitals,
        "vital_lines": vital_lines(exam.vitals),
        "symptom_lines": symptom_lines(exam.symptoms),
        "news2": str(exam.news2),
        "zones": zones,
        "total": coverage_total(protocol.code, zones),
        "count_rule": count_rule(protocol.code, zones),
        "limitations": [*gaps, *_limitations(exam, statuses, answers)],
        "models": sorted(set(shown.values_list("model", flat=True))),
        "answers": [str(answer.pk) for answer in answers],
    }


def report_heading(exam: Exam, signer: User) -> dict[str, Any]:
    """The part that no addendum changes."""
    patient = exam.patient
    return {
        "patient": {
            "id": str(patient.pk),
            "name": patient.name,
            "birth_date": patient.birth_date and patient.birth_date.isoformat(),
            "identifier": patient.identifier,
        },
        "service": exam.service.name,
        "letterhead": exam.service.letterhead,
        "operator": str(exam.operator),
        "protocol": exam.scan_protocol.name,
        "columns": exam.scan_protocol.columns,
        "scale": COVERAGE_SCALE,
        "scale_definition": COVERAGE_DEFINITION,
        "signer": str(signer),
        "signed_at": timezone.localtime().isoformat(timespec="seconds"),
    }
