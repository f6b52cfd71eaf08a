"""When a retake replaces its clip. In doubt, both are read."""

from django.db.models import Q

from inference.runtime.subjects import NOT_LUNG
from inference.tasks.advice import STILL_SHOWS_LUNG
from inference.tasks.lung_map import LUNG_MAP
from inference.tasks.scales import PLEURAL
from inference.tasks.view import VIEW
from lusweb.analysis.predictions import summaries
from lusweb.clips.models import Run
from lusweb.exams.models import Clip, Exam

# Clips that a physician has at any time found unreadable, or of another zone.
REJECTED = Q(
    Q(answers__unreadable=True) | Q(answers__wrong_zone=True),
    answers__source="clinical",
    answers__first_frame=None,
)


def unexpected_view(clip: Clip, run: Run) -> str | None:
    """The view that the model found, if it is not the one that the clip's zone should show."""
    zone = clip.exam.scan_protocol.zone(clip.zone)
    view = summaries(run).get(VIEW.name, {}).get("label")
    return view if zone and view and (view == PLEURAL) != zone.pleural_expected else None


def _may_show_disease(clip: Clip, run: Run) -> bool:
    """Solid lung and fluid are taken for another view, or for no lung at all, or the map sees them."""
    findings = summaries(run).get(LUNG_MAP.name, {}).get("findings", {}).values()
    if run.abstained in STILL_SHOWS_LUNG:
        return any(each["probability"] >= each["threshold"] for each in findings)
    if run.abstained:
        return run.abstained == NOT_LUNG
    is_flagged = any(each["present"] is not False for each in findings)
    return is_flagged or VIEW.name not in summaries(run) or unexpected_view(clip, run) is not None


def settle_retakes(exam: Exam) -> bool:
    """Call this, with the exam locked, when a clip has been analysed, answered, moved or withdrawn.

    It says whether any clip was replaced or brought back.
    """
    clips = {
        clip.pk: clip for clip in exam.clips.select_related("anonymised").order_by("created_at")
    }
    current = Run.objects.filter(clip__exam=exam, is_current=True).prefetch_related("predictions")
    runs = {run.clip_id: run for run in current}
    rejected = set(exam.clips.filter(REJECTED).values_list("pk", flat=True))

    def is_usable(retake: Clip) -> bool:
        run = runs.get(retake.pk)
        if run is None or retake.withdrawn_at or retake.pk in rejected:
            return False
        return not run.abstained and retake.anonymised.tags_match is not False

    def gives_way(earlier: Clip, retake: Clip) -> bool:
        run = runs.get(earlier.pk)
        may_show_disease = run and _may_show_disease(earlier, run)
        both_signed = earlier.is_reported and retake.is_reported
        return earlier.zone == retake.zone and not may_show_disease and not both_signed

    successors = {
        retake.replaces_id: retake.pk
        for retake in clips.values()
        if retake.replaces_id and is_usable(retake) and gives_way(clips[retake.replaces_id], retake)
    }
    changed = [pk for pk, clip in clips.items() if clip.superseded_by_id != successors.get(pk)]
    for pk in changed:
        exam.clips.filter(pk=pk).update(superseded_by=successors.get(pk))
    return bool(changed)
