"""The state of each clip of an exam, as one user may know it."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Prefetch, QuerySet

from inference.runtime.subjects import NOT_LUNG
from inference.tasks.advice import ADVICE
from inference.tasks.scales import PLEURAL
from inference.tasks.view import VIEW
from lusweb.accounts.models import Role, User
from lusweb.analysis.predictions import summaries
from lusweb.analysis.retakes import unexpected_view
from lusweb.analysis.visibility import may_see_predictions
from lusweb.clips.models import AnonymisedClip, Run, anonymised_of
from lusweb.exams.models import Clip, Exam

SEEN_ELSEWHERE = "This same file is also filed under another patient. Check whose it is."
OTHER_PATIENT = (
    "The name or number inside this DICOM file is not this patient's. Check whose it is."
)
# Solid lung and fluid look like the lung base, so the advice is never to move away and replace.
LOOKS_LIKE_BASE = (
    "This is not the usual view for this zone. It is kept, and the physician will read it. "
    "Add one more clip of this zone, from one rib space higher."
)
NO_DIAPHRAGM = (
    "The diaphragm is not in view. This clip is kept, and the physician will read it. "
    "Add one more clip of this zone, from lower down."
)
UNLIKE_LUNG = (
    "This does not look like lung. It is kept, and the physician will read it. "
    "Add one more clip of this zone, with the bright pleural line between two ribs."
)
RETAKE, ONE_MORE = "retake", "one_more"


@dataclass(frozen=True)
class Advice:
    kind: str
    text: str


@dataclass(frozen=True)
class ClipStatus:
    clip: Clip
    latest: Run
    current: Run | None  # the last that finished
    anonymised: AnonymisedClip | None
    warnings: list[str]
    advice: Advice | None
    withheld: bool

    @property
    def visible(self) -> Run | None:
        """The run whose predictions this user may see."""
        return None if self.withheld else self.current

    @property
    def withdrawn(self) -> bool:
        return self.clip.withdrawn_at is not None

    @property
    def is_in_pipeline(self) -> bool:
        return self.latest.state in (Run.State.QUEUED, Run.State.RUNNING)

    @property
    def checked(self) -> bool:
        """Whether a lack of advice means a clear picture, rather than a model that failed."""
        return bool(self.current and VIEW.name in summaries(self.current))


def with_runs(clips: QuerySet[Clip]) -> QuerySet[Clip]:
    same_file = Clip.objects.filter(
        sha256=OuterRef("sha256"), exam__service=OuterRef("exam__service"), size_bytes__gt=0
    )
    elsewhere = Exists(same_file.exclude(exam__patient=OuterRef("exam__patient")))
    runs = Prefetch("runs", Run.objects.prefetch_related("predictions").order_by("created_at"))
    clips = clips.annotate(seen_elsewhere=elsewhere).select_related("anonymised")
    return clips.prefetch_related(runs).order_by("created_at")


def clip_statuses(user: User, exam: Exam, clips: list[Clip] | None = None) -> list[ClipStatus]:
    """`clips`, if given, come from `with_runs`."""
    may_see, statuses = may_see_predictions(user, exam), []
    is_nurse = user.has_role(exam.service_id, Role.NURSE)
    is_physician = user.has_role(exam.service_id, Role.PHYSICIAN)
    for clip in with_runs(exam.clips.all()) if clips is None else clips:
        clip.exam = exam
        runs = list(clip.runs.all())
        current = next((run for run in runs if run.is_current), None)
        anonymised = anonymised_of(clip)
        warnings = [SEEN_ELSEWHERE] if getattr(clip, "seen_elsewhere", False) else []
        if anonymised and anonymised.tags_match is False:
            warnings.append(OTHER_PATIENT)
        # Advice tells of the picture and the view, which a nurse needs, and never of B-lines.
        advice = _advice(clip, current) if current and (is_nurse or may_see(clip)) else None
        if advice and advice.kind == ONE_MORE and is_physician and not may_see(clip):
            advice = None  # It would give away the view, which is part of her blind answer.
        statuses.append(
            ClipStatus(clip, runs[-1], current, anonymised, warnings, advice, not may_see(clip))
        )
    return statuses


def _advice(clip: Clip, run: Run) -> Advice | None:
    if run.abstained == NOT_LUNG:
        return Advice(ONE_MORE, UNLIKE_LUNG)
    if run.abstained:
        return Advice(RETAKE, ADVICE[run.abstained])
    if view := unexpected_view(clip, run):
        return Advice(ONE_MORE, LOOKS_LIKE_BASE if view == PLEURAL else NO_DIAPHRAGM)
    return None


def clip_status(user: User, clip: Clip) -> ClipStatus:
    return clip_statuses(user, clip.exam, list(with_runs(Clip.objects.filter(pk=clip.pk))))[0]
