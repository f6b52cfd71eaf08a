"""Which clip a retake replaces, and when. In doubt, both are read."""

from inference.tasks.scales import PLEURAL
from lusweb.analysis.models import Prediction
from lusweb.clips.models import Run
from lusweb.exams.models import Clip, Exam


def is_unexpected_view(exam: Exam, clip: Clip, prediction: Prediction) -> bool:
    zone = exam.scan_protocol.zone(clip.zone)
    return bool(zone and prediction.view and (prediction.view == PLEURAL) != zone.pleural_expected)


def settle_retakes(exam: Exam) -> None:
    """Call this, with the exam locked, when a clip has been analysed, moved or withdrawn."""
    clips = {clip.pk: clip for clip in exam.clips.order_by("created_at")}
    current = Run.objects.filter(clip__exam=exam, is_current=True).select_related("prediction")
    runs = {run.clip_id: run for run in current}

    def is_usable(retake: Clip) -> bool:
        run = runs.get(retake.pk)
        if run is None or retake.withdrawn_at:
            return False
        return not run.prediction.abstained and run.tags_match is not False

    def gives_way(earlier: Clip, retake: Clip) -> bool:
        run = runs.get(earlier.pk)
        may_show_disease = run and is_unexpected_view(exam, earlier, run.prediction)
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
