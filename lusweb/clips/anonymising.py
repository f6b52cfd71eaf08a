"""When a clip is anonymised, and keeping what comes of it."""

from typing import TYPE_CHECKING, Any

from inference.media.readers import open_clip
from inference.media.readers.source import TaggedPatient
from lusweb.clips.identity import tags_match
from lusweb.clips.models import AnonymisedClip, Run, anonymised_of
from lusweb.clips.retention import best_source, remove_unrepaired
from lusweb.exams.models import Clip

if TYPE_CHECKING:
    from inference.anonymise.result import Anonymised

# An anonymised clip cannot tell these, so a repair hands them on once the original has expired.
FACTS_OF_ORIGINAL = ["timing_assumed", "marker_side", "mm_per_px", "is_dicom"]


def needs_anonymising(clip: Clip) -> bool:
    anonymised = anonymised_of(clip)
    return anonymised is None or (clip.repaired_at or anonymised.begun_at) > anonymised.begun_at


def facts_of_expired_original(clip: Clip) -> dict[str, Any]:
    return (
        {} if clip.has_original else {key: clip.anonymised.facts[key] for key in FACTS_OF_ORIGINAL}
    )


def store_anonymised(run: Run, result: "Anonymised", checksums: dict[str, str]) -> None:
    """Call this with the exam locked."""
    clip, row = run.clip, Clip.objects.filter(pk=run.clip_id)
    facts = result.facts() | {"is_dicom": result.patient is not None}
    fields = {
        "folder": run.folder,
        "begun_at": run.created_at,
        "facts": facts | facts_of_expired_original(clip),
        "checksums": checksums,
    }
    _, is_first = AnonymisedClip.objects.update_or_create(clip=clip, defaults=fields)
    check_identity(clip, result.patient)
    if is_first:
        row.update(is_reported=False)  # A report can only have said that it could not be shown.
    if result.hold:  # Only a person lifts a hold.
        row.update(hold=result.hold)
    remove_unrepaired(run)


def tagged_patient(clip: Clip) -> TaggedPatient | None:
    """A DICOM file's patient is never stored, so comparing it again means reading it again."""
    if not (clip.has_original and clip.anonymised.facts["is_dicom"]):
        return None
    with best_source(clip) as path, open_clip(path) as source:
        return source.patient


def check_identity(clip: Clip, tagged: TaggedPatient | None) -> None:
    """Without tags, the last answer holds. An archive's own patients have nothing to compare with."""
    if tagged is not None:
        patient = clip.exam.patient
        match = tags_match(tagged, patient) if patient.birth_date else None
        AnonymisedClip.objects.filter(clip=clip).update(tags_match=match)
