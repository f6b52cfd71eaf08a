"""Physicians' yes, no and counts, each beside what the lung map said. A table's rows are theirs."""

from typing import Any, NamedTuple

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When

from inference.runtime.signs import FINDINGS
from inference.tasks.scales import PLEURAL
from lusweb.analysis.findings import NOT_FLAGGED, POSSIBLE, call_of, count_of
from lusweb.reading.models import Answer
from lusweb.research.dashboard.pairs import readers_answers
from lusweb.research.labels import FINAL, final_answers

YES, NO = range(2)
LOWER, WITHIN_ONE, HIGHER = range(3)  # the model's count, beside hers
COUNT = "b_line_count"
CONTRADICTED = Q(physician_says=YES, map_says=NOT_FLAGGED) | Q(physician_says=NO, map_says=POSSIBLE)
HERS = Q(clip=OuterRef("clip"), reader=OuterRef("reader"), source=OuterRef("source"))


class Table(NamedTuple):
    sign: str  # a field of an answer
    is_blind: bool


TABLES = {
    f"{sign}_{kind}": Table(sign, kind == "blind")
    for sign in (*FINDINGS, COUNT)
    for kind in ("blind", "unblind")
}


def against_map(answers: QuerySet[Answer], sign: str) -> Any:
    """Those that assessed it, with `physician_says`, and `map_says`, which is null if the map gave none."""
    assessed = answers.filter(**{f"{sign}__isnull": False})
    if sign != COUNT:
        physician_says = Case(When(**{sign: True}, then=YES), default=NO)
        return assessed.annotate(physician_says=physician_says, map_says=call_of(sign, "against"))
    map_says = Case(
        When(excess__lt=-1, then=LOWER),
        When(excess__gt=1, then=HIGHER),
        When(excess__isnull=False, then=WITHIN_ONE),
    )
    beside = assessed.alias(excess=count_of("against") - F(COUNT))
    return beside.annotate(physician_says=Value(0), map_says=map_says)


def _before_seeing(answers: QuerySet[Answer]) -> QuerySet[Answer]:
    """Her first whole answer shows her the map, so a sign that she adds to it later is not blind."""
    earlier = Answer.objects.filter(HERS, first_frame=None, created_at__lt=OuterRef("created_at"))
    complete = earlier.filter(Q(view=PLEURAL) | Q(grade__isnull=False) | Q(unreadable=True))
    return answers.filter(~Exists(complete), blind=True)


def map_pairs(table: str, answers: QuerySet[Answer]) -> Any:
    """A blind answer counts once she has made any final. To repeat it is not to give another."""
    sign, is_blind = TABLES[table]
    if is_blind:
        counted = _before_seeing(answers).filter(Exists(final_answers().filter(HERS)))
    else:
        same = _before_seeing(readers_answers()).filter(HERS, **{sign: OuterRef(sign)})
        counted = answers.filter(FINAL, ~Exists(same))
    return against_map(counted, sign).filter(map_says__isnull=False)
