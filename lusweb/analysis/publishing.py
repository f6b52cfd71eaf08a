"""Making a finished run the one that its clip is shown from."""

from typing import Any

from inference.results import Analysis
from lusweb.analysis.models import Prediction
from lusweb.analysis.retakes import settle_retakes
from lusweb.analysis.triage import raise_if_congested
from lusweb.clips.identity import tags_match
from lusweb.clips.models import Run
from lusweb.clips.retention import remove_unrepaired
from lusweb.exams.models import Clip
from lusweb.exams.waiting import revise_exam
from lusweb.jobs.leases import LeaseLost

FACTS = [
    "frames",
    "duration_s",
    "still",
    "timing_assumed",
    "size",
    "beam",
    "heatmap_box",
    "covered",
    "marker_side",
    "mm_per_px",
    "turns",
    "no_beam",
    "depth_changes",
]
# An anonymised clip cannot tell these, so they are handed on once the original has expired.
FACTS_OF_ORIGINAL = ["timing_assumed", "marker_side", "mm_per_px", "is_dicom"]


def facts_of_expired_original(clip: Clip) -> dict[str, Any]:
    facts = {} if clip.has_original else clip.runs.get(is_current=True).facts
    return {key: facts[key] for key in FACTS_OF_ORIGINAL if key in facts}


def publish(run: Run, analysis: Analysis, checksums: dict[str, str]) -> None:
    """Call this in a transaction."""
    clip, summary = run.clip, analysis.summary()
    clip.exam.lock()
    facts = {key: summary[key] for key in FACTS}
    facts |= {"is_beam": analysis.plan.is_beam, "is_dicom": analysis.patient is not None}
    facts |= facts_of_expired_original(clip)
    match = _is_right_patient(clip, analysis)
    done = {"state": Run.State.DONE, "stage": "", "facts": facts, "tags_match": match}
    if not run.move(since=Run.State.RUNNING, checksums=checksums, **done):
        raise LeaseLost
    row = Clip.objects.filter(pk=clip.pk)
    if not clip.runs.filter(is_current=True).update(is_current=False):
        row.update(is_reported=False)  # A report can only have said that it could not be shown.
    clip.runs.filter(pk=run.pk).update(is_current=True)
    if analysis.hold:  # Only a person lifts a hold.
        row.update(hold=analysis.hold)
    _store_prediction(run, summary)
    settle_retakes(clip.exam)
    raise_if_congested(clip.exam)
    revise_exam(clip.exam)
    remove_unrepaired(clip)


def _is_right_patient(clip: Clip, analysis: Analysis) -> bool | None:
    if not clip.has_original:
        return clip.runs.get(is_current=True).tags_match
    # An archive's own patients have no true name or date of birth to compare with.
    patient = clip.exam.patient
    return tags_match(analysis.patient, patient) if patient.birth_date else None


def _store_prediction(run: Run, summary: dict[str, Any]) -> None:
    view, b_lines = summary["view"] or {}, summary["b_lines"] or {}
    Prediction.objects.create(
        run=run,
        view_model=view.get("model", ""),
        view=view.get("label") or "",
        pleural_probability=view.get("pleural_probability"),
        partition=view.get("partition", ""),
        b_line_model=b_lines.get("model", ""),
        scale=b_lines.get("scale", ""),
        grade=b_lines.get("grade"),
        b_line_probability=b_lines.get("probability"),
        abstained=summary["abstained"] or "",
        detail={key: summary[key] for key in ("view", "b_lines", "advice")},
    )
