"""Where each clip of an exam stands, as one user may know it."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Prefetch, QuerySet

from inference.scales import PLEURAL
from lusweb.accounts.models import Role, User
from lusweb.analysis.models import Prediction, Run
from lusweb.analysis.visibility import may_see_predictions
from lusweb.exams.models import Clip, Exam

SEEN_ELSEWHERE = "This same file is also filed under another patient. Check whose it is."
OTHER_PATIENT = (
    "The name or number inside this DICOM file is not this patient's. Check whose it is."
)
TOO_LOW = "This shows the lung base, not the lung's surface. Move the probe up one rib space."
TOO_HIGH = "The diaphragm is not in view, as it should be in this zone. Move the probe down."


@dataclass(frozen=True)
class ClipStatus:
    clip: Clip
    latest: Run
    shown: Run | None  # the run whose files are played
    warnings: list[str]
    advice: str | None  # how to take it better
    prediction: Prediction | None
    withheld: bool

    @property
    def checked(self) -> bool:
        """Whether a lack of advice means a good clip, rather than a model that failed."""
        return bool(self.shown and self.shown.prediction.view_model)


def with_runs(clips: QuerySet[Clip]) -> QuerySet[Clip]:
    same_file = Clip.objects.filter(
        sha256=OuterRef("sha256"), exam__service=OuterRef("exam__service"), size_bytes__gt=0
    )
    elsewhere = Exists(same_file.exclude(exam__patient=OuterRef("exam__patient")))
    runs = Prefetch("runs", Run.objects.select_related("prediction").order_by("created_at"))
    return clips.annotate(seen_elsewhere=elsewhere).prefetch_related(runs).order_by("created_at")


def clip_statuses(user: User, exam: Exam, clips: list[Clip] | None = None) -> list[ClipStatus]:
    """`clips`, if given, come from `with_runs`."""
    may_see, statuses = may_see_predictions(user, exam), []
    is_nurse = user.roles.get(exam.service_id) == Role.NURSE
    for clip in with_runs(exam.clips.all()) if clips is None else clips:
        runs = list(clip.runs.all())
        shown = next((run for run in runs if run.is_current), None)
        prediction = shown.prediction if shown else None
        warnings = [SEEN_ELSEWHERE] if getattr(clip, "seen_elsewhere", False) else []
        if shown and shown.tags_match is False:
            warnings.append(OTHER_PATIENT)
        # Advice tells of the picture and the view, which a nurse needs, and never of B-lines.
        advice = _advice(exam, clip, prediction) if is_nurse or may_see(clip) else None
        visible = prediction if may_see(clip) else None
        statuses.append(
            ClipStatus(clip, runs[-1], shown, warnings, advice, visible, not may_see(clip))
        )
    return statuses


def _advice(exam: Exam, clip: Clip, prediction: Prediction | None) -> str | None:
    if prediction is None or prediction.abstained:
        return prediction.detail["advice"] if prediction else None
    zone = exam.scan_protocol.zone(clip.zone)
    if zone and prediction.view and (prediction.view == PLEURAL) != zone.pleural_expected:
        return TOO_HIGH if zone.pleural_expected else TOO_LOW
    return None


def clip_status(user: User, clip: Clip) -> ClipStatus:
    return clip_statuses(user, clip.exam, list(with_runs(Clip.objects.filter(pk=clip.pk))))[0]
