"""The nurse putting an exam right. The old values stay on record, for the physician."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from lusweb.accounts.models import User
from lusweb.analysis.retakes import settle_retakes
from lusweb.analysis.triage import raise_if_abnormal
from lusweb.audit.log import record
from lusweb.exams import vitals
from lusweb.exams.models import Correction, Exam
from lusweb.exams.serializers import check_zones
from lusweb.exams.symptoms import SYMPTOMS
from lusweb.exams.waiting import revise_exam
from lusweb.web.errors import Conflict, Refused

LABELS = {
    "scanned_at": "Scan time",
    "indication": "Indication",
    "history": "History",
    "position": "Position",
    "worried": "The nurse is worried",
    "not_scanned": "Zones not scanned",
}


class Change(NamedTuple):
    label: str
    old: str
    new: str


@transaction.atomic
def correct_exam(
    *,
    exam: Exam,
    nurse: User,
    id: UUID,
    reason: str,
    zones: dict[str, str],
    withdraw_clips: list[UUID],
    withdraw_exam: bool,
    **details: Any,
) -> None:
    """A signed report stays as it is, and its exam goes back on the worklist for an addendum."""
    exam.lock()
    if sent_before := Correction.objects.filter(pk=id).first():
        if sent_before.exam_id != exam.pk:
            raise Conflict("This correction's id is already in use.")
        return
    exam.refuse_if_withdrawn()
    check_zones(exam.scan_protocol, [*zones.values(), *details.get("not_scanned", ())])
    details["vitals"] = exam.vitals | details.get("vitals", {})
    details["symptoms"] = exam.symptoms | details.get("symptoms", {})
    changes = [*_changed_details(exam, details), *_change_clips(exam, zones, withdraw_clips)]
    if withdraw_exam and exam.signed_at:  # Only a physician can withdraw what has been signed.
        changes.append(Change("Exam", "Signed", "The nurse asks for it to be withdrawn"))
    elif withdraw_exam:
        changes.append(Change("Exam", "Sent", "Withdrawn"))
        details["withdrawn_at"] = timezone.now()
    if changes:
        keep_correction(exam, nurse, reason, changes, id=id, withdraws_exam=withdraw_exam)
        settle_retakes(exam)
        revise_exam(exam, **details)
        raise_if_abnormal(exam)


def keep_correction(
    exam: Exam, author: User, reason: str, changes: list[Change], **fields: Any
) -> None:
    shown = [change._asdict() for change in changes]
    correction = exam.corrections.create(author=author, reason=reason, changes=shown, **fields)
    record(author, "exam.corrected", exam, correction=correction.pk)


def _changed_details(exam: Exam, details: dict[str, Any]) -> Iterator[Change]:
    for name, label in vitals.LABELS.items():
        old, new = exam.vitals.get(name), details["vitals"].get(name)
        if old != new:
            yield Change(label, vitals.vital_text(name, old), vitals.vital_text(name, new))
    for name, symptom in SYMPTOMS.items():
        old, new = exam.symptoms.get(name), details["symptoms"].get(name)
        if old != new:
            yield Change(symptom.label, symptom.text(old), symptom.text(new))
    for name, label in LABELS.items():
        old = getattr(exam, name)
        new = details.get(name, old)
        change = Change(label, _detail_text(name, old), _detail_text(name, new))
        if new != old and change.new != change.old:  # A time is shown to the minute.
            yield change


def _detail_text(name: str, value: Any) -> str:
    match name:
        case "scanned_at":
            return f"{timezone.localtime(value):%Y-%m-%d %H:%M %Z}"
        case "worried":
            return "Yes" if value else "No"
        case "not_scanned":
            return "; ".join(f"{zone} ({why})" for zone, why in value.items()) or "None"
        case "position" if value:
            return Exam.Position(value).label
    return value or "Not recorded"


def _change_clips(exam: Exam, zones: dict[str, str], withdrawn: list[UUID]) -> list[Change]:
    clips, changes = {str(clip.pk): clip for clip in exam.clips.all()}, []
    if not clips.keys() >= {*zones, *map(str, withdrawn)}:
        raise Refused("That clip is not in this exam.")
    for pk, clip in clips.items():
        if clip.pk in withdrawn and not clip.withdrawn_at:
            changes.append(Change(f"A clip of {clip.zone}", "Sent", "Withdrawn"))
            exam.clips.filter(pk=pk).update(withdrawn_at=timezone.now())
        if (zone := zones.get(pk, clip.zone)) != clip.zone:
            changes.append(Change("A clip's zone", clip.zone, zone))
            exam.clips.filter(pk=pk).update(zone=zone)
    return changes
