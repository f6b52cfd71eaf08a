"""From several readers' answers on one clip to the label that it is exported with."""

from dataclasses import dataclass

from lusweb.reviews.models import Answer


@dataclass(frozen=True)
class Label:
    source: str  # "unreviewed", "disputed", or the source of the answers that stand
    answer: Answer | None = None
    readers: int = 0


def standing_label(answers: list[Answer]) -> Label:
    """An adjudication outranks readers, who outrank an import. A dispute gives no label."""
    whole = [a for a in answers if a.is_current and a.first_frame is None]
    said = sorted((a for a in whole if a.is_complete or a.view), key=lambda a: a.created_at)
    adjudged = [a for a in said if a.source == Answer.Source.ADJUDICATION][-1:]
    read = [a for a in said if a.source != Answer.Source.IMPORTED]
    latest = list({a.reader_id: a for a in adjudged or read or said[-1:]}.values())
    if not latest:
        return Label("unreviewed")
    if len({(a.unreadable, a.view, a.scale, a.grade) for a in latest}) > 1:
        return Label("disputed", None, len(latest))
    return Label(latest[-1].source, latest[-1], len(latest))
