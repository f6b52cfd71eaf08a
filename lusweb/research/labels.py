"""The one place that decides what counts as a label: what somebody finally stood behind."""

from collections import defaultdict
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Q, QuerySet

from lusweb.reading.models import Answer
from lusweb.research.models import SprintClip, SprintRead

CLINICAL = Answer.Source.CLINICAL
# A signed answer stays in force while its reader drafts another.
FINAL = Q(source=CLINICAL, is_signed=True) | (~Q(source=CLINICAL) & Q(is_current=True))


def final_answers() -> QuerySet[Answer]:
    return Answer.objects.filter(FINAL)


@dataclass(frozen=True)
class Label:
    source: str  # "unreviewed", "disputed", or the source of the answers that stand
    answer: Answer | None = None
    readers: int = 0


@dataclass
class Said:
    """What people have said of one clip. Answers are oldest first."""

    final: list[Answer] = field(default_factory=list)
    history: list[Answer] = field(default_factory=list)  # those, and what led up to them
    # A skip leaves no answer, so answers alone cannot show a dispute that has one in it.
    is_unsettled: bool = False

    @property
    def label(self) -> Label:
        """An adjudication outranks readers, who outrank an import. A dispute gives no label."""
        whole = [a for a in self.final if a.first_frame is None and (a.is_complete or a.view)]
        adjudged = [a for a in whole if a.source == Answer.Source.ADJUDICATION][-1:]
        read = [a for a in whole if a.source != Answer.Source.IMPORTED]
        latest = list({a.reader_id: a for a in adjudged or read or whole[-1:]}.values())
        if self.is_unsettled or len({(a.unreadable, a.view, a.scale, a.grade) for a in latest}) > 1:
            return Label("disputed", None, len(latest))
        if not latest:
            return Label("unreviewed")
        return Label(latest[-1].source, latest[-1], len(latest))

    @property
    def frame_labels(self) -> dict[int, tuple[str, int | None]]:
        """Each reader's latest word on a frame stands, where the readers agree."""
        by_frame: dict[int, dict[int, tuple[str, int | None]]] = defaultdict(dict)
        for answer in self.final:
            if answer.first_frame is not None:
                for frame in range(answer.first_frame, (answer.last_frame or 0) + 1):
                    by_frame[frame][answer.reader_id] = answer.view, answer.grade
        said = {frame: set(readers.values()) for frame, readers in by_frame.items()}
        return {frame: labels.pop() for frame, labels in said.items() if len(labels) == 1}


def said_of(clips: list[UUID]) -> dict[UUID, Said]:
    found = {clip: Said() for clip in clips}
    answers = Answer.objects.filter(clip__in=clips).annotate(is_final=FINAL)
    stood_behind = set()
    for answer in (
        answers.select_related("reader")
        .prefetch_related("shown__predictions")
        .order_by("-created_at")
    ):
        whose, said = (answer.clip_id, answer.reader_id, answer.source), found[answer.clip_id]
        if answer.is_final:
            said.final.insert(0, answer)
            stood_behind.add(whose)
        if whose in stood_behind:
            said.history.insert(0, answer)
    overruled = Q(reads__is_adjudication=True, reads__outcome=SprintRead.Outcome.SKIP)
    unsettled = SprintClip.objects.filter(Q(is_disputed=True) | overruled, clip__in=clips)
    for clip in unsettled.values_list("clip_id", flat=True):
        found[clip].is_unsettled = True
    return found
