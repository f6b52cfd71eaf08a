"""When a retake replaces its clip. In doubt, both are read."""

from inference.tasks.scales import PLEURAL
from inference.tasks.view import VIEW
from lusweb.analysis.predictions import summaries
from lusweb.clips.models import Run
from lusweb.exams.models import Clip, Exam


def unexpected_view(clip: Clip, run: Run) -> str | None:
    """The view that the model found, if it is not the one that the clip's zone should show."""
    zone, view = (
        clip.exam.scan_protocol.zone(clip.zone),
        summaries(run).get(VIEW.name, {}).get("label"),
    )
    return view if zone and view and (view == PLEURAL) != zone.pleural_expected else None


def settle_retakes(exam: Exam) -> None:
    """Call this, with the exam locked, when a clip has been analysed, moved or withdrawn."""
    clips = {
        clip.pk: clip for clip in exam.clips.select_related("anonymised").order_by("created_at")
    }
    current = Run.objects.filter(clip__exam=exam, is_current=True).prefetch_related("predictions")
    runs = {run.clip_id: run for run in current}

    def is_usable(retake: Clip) -> bool:
        run = runs.get(retake.pk)
        if run is None or retake.withdrawn_at:
            return False
        return not run.abstained and retake.anonymised.tags_match is not False

    def gives_way(earlier: Clip, retake: Clip) -> bool:
        run = runs.get(earlier.pk)
        may_show_disease = run and unexpected_view(earlier, run)
        both_signed = earlier.is_reported and retake.is_reported
        return earlier.zone == retake.zone and not may_show_disease and not both_signed

    successors = {
        retake.replaces_id: retake.pk
        for retake in clips.values()
        if retake.replaces_id and is_usable(retake) and gives_way(clips[retake.replaces_id], retake)
    }
    for clip in clips.values():
        if clip.superseded_by_id != successors.get(clip.pk):
            exam.clips.filter(pk=clip.pk).update(superseded_by=successors.get(clip.pk))
