"""The one place that decides what counts as a label: an answer that somebody made final."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from inference.runtime.signs import FINDINGS
from inference.tasks.label import Label
from lusweb.reading.models import Answer
from lusweb.research.models import SprintClip, SprintRead

CLINICAL = Answer.Source.CLINICAL
# A signed answer stays in force while its reader drafts another.
FINAL = Q(source=CLINICAL, is_signed=True) | (~Q(source=CLINICAL) & Q(is_current=True))


def final_answers() -> QuerySet[Answer]:
    return Answer.objects.filter(FINAL)


def label_of(answer: Answer) -> Label:
    return Label(answer.view, answer.grade, answer.scale, answer.unreadable)


@dataclass(frozen=True)
class Consensus:
    source: str  # "unreviewed", "disputed", or the source of the answers that decide
    label: Label | None = None
    readers: int = 0
    b_line_count: int | None = None


@dataclass
class ClipAnswers:
    """One clip's answers, oldest first."""

    final: list[Answer] = field(default_factory=list)
    history: list[Answer] = field(default_factory=list)  # those, and what led up to them
    # A skip leaves no answer, so answers alone cannot show a dispute that has one in it.
    is_unsettled: bool = False

    @property
    def consensus(self) -> Consensus:
        """An adjudication outranks readers, who outrank an import. What is disputed has no label."""
        whole = [a for a in self.final if a.first_frame is None and (a.is_complete or a.view)]
        latest = _deciding(whole)
        labels = {label_of(answer) for answer in latest}
        if self.is_unsettled:
            return Consensus("disputed", None, len(latest))
        if not labels:
            return Consensus("unreviewed")
        readable = [] if any(label.unreadable for label in labels) else whole
        signs = {name: _agreed(readable, name) for name in FINDINGS}
        if len(labels) > 1:  # Readers who differ on the grade may yet agree that there is fluid.
            has_signs = set(signs.values()) != {None}
            return Consensus("disputed", Label(**signs) if has_signs else None, len(latest))
        label = replace(labels.pop(), **signs)
        return Consensus(latest[-1].source, label, len(latest), _agreed(readable, "b_line_count"))

    @property
    def frame_labels(self) -> dict[int, Label]:
        """Each reader's latest label of a frame counts, where the readers agree."""
        by_frame: dict[int, dict[int, Label]] = defaultdict(dict)
        for answer in self.final:
            if answer.first_frame is not None:
                for frame in range(answer.first_frame, (answer.last_frame or 0) + 1):
                    by_frame[frame][answer.reader_id] = label_of(answer)
        given = {frame: set(by_reader.values()) for frame, by_reader in by_frame.items()}
        return {frame: labels.pop() for frame, labels in given.items() if len(labels) == 1}


def _deciding(answers: list[Answer]) -> list[Answer]:
    """Each reader's latest, of the highest rank that there is."""
    adjudged = [a for a in answers if a.source == Answer.Source.ADJUDICATION][-1:]
    read = [a for a in answers if a.source != Answer.Source.IMPORTED]
    return list({a.reader_id: a for a in adjudged or read or answers[-1:]}.values())


def _agreed(answers: list[Answer], name: str) -> Any:
    """Among those who assessed it. Saying nothing of a sign is not saying that it is absent."""
    assessed = [answer for answer in answers if getattr(answer, name) is not None]
    values = {getattr(answer, name) for answer in _deciding(assessed)}
    return values.pop() if len(values) == 1 else None


def answers_of(clips: list[UUID]) -> dict[UUID, ClipAnswers]:
    found = {clip: ClipAnswers() for clip in clips}
    newest_first = (
        Answer.objects.filter(clip__in=clips)
        .annotate(is_final=FINAL)
        .prefetch_related("shown__predictions")
        .order_by("-created_at")
    )
    made_final = set()
    for answer in newest_first:
        whose, of_clip = (answer.clip_id, answer.reader_id, answer.source), found[answer.clip_id]
        if answer.is_final:
            of_clip.final.insert(0, answer)
            made_final.add(whose)
        if whose in made_final:
            of_clip.history.insert(0, answer)
    overruled = Q(reads__is_adjudication=True, reads__outcome=SprintRead.Outcome.SKIP)
    unsettled = SprintClip.objects.filter(Q(is_disputed=True) | overruled, clip__in=clips)
    for clip in unsettled.values_list("clip_id", flat=True):
        found[clip].is_unsettled = True
    return found
