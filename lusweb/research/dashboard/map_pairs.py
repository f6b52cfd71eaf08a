"""Physicians' yes, no and counts, each beside what the lung map said. A table's rows are theirs."""

from typing import Any, NamedTuple

from django.db.models import Case, Exists, F, IntegerField, OuterRef, Q, QuerySet, When
from django.db.models.functions import Cast, Sign

from inference.runtime.signs import FINDINGS
from inference.tasks.scales import PLEURAL
from lusweb.analysis.findings import NOT_FLAGGED, POSSIBLE, call_of, count_of
from lusweb.reading.models import Answer
from lusweb.research.dashboard.pairs import readers_answers
from lusweb.research.labels import FINAL, final_answers

YES, NO = range(2)
LOWER, WITHIN_ONE, HIGHER = range(3)  # the model's count, beside hers
WIDTH = 3  # of every table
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


def _physician_says(sign: str) -> Case:
    if sign == COUNT:
        return Case(When(**{f"{COUNT}__isnull": False}, then=0))
    return Case(When(**{sign: True}, then=YES), When(**{sign: False}, then=NO))


def _map_says(sign: str) -> Any:
    """Null if the map gave none."""
    if sign != COUNT:
        return call_of(sign, "against")
    # Whole division rounds towards zero, so this is 0 where the two are within one of each other.
    return WITHIN_ONE + Cast(Sign((count_of("against") - F(COUNT)) / 2), IntegerField())


def against_map(answers: QuerySet[Answer], sign: str) -> Any:
    """Those that assessed it, with `physician_says` and `map_says`."""
    assessed = answers.filter(**{f"{sign}__isnull": False})
    return assessed.annotate(physician_says=_physician_says(sign), map_says=_map_says(sign))


def _before_seeing() -> Q:
    """Her first whole answer shows her the map, so a sign that she adds to it later is not blind."""
    earlier = Answer.objects.filter(HERS, first_frame=None, created_at__lt=OuterRef("created_at"))
    complete = earlier.filter(Q(view=PLEURAL) | Q(grade__isnull=False) | Q(unreadable=True))
    return Q(blind=True) & ~Q(Exists(complete))


def _counts_in(table: Table) -> Q:
    """A blind answer counts once she has made any final. To repeat it is not to give another."""
    assessed = Q(**{f"{table.sign}__isnull": False})
    if table.is_blind:
        return assessed & _before_seeing() & Q(Exists(final_answers().filter(HERS)))
    same = readers_answers().filter(_before_seeing(), HERS, **{table.sign: OuterRef(table.sign)})
    return assessed & FINAL & ~Q(Exists(same))


def with_cells(answers: QuerySet[Answer]) -> Any:
    """Under each table's name, the place of the answer's cell, row by row, or null if it has none.

    So one pass over the answers fills every table.
    """
    cells = {
        name: Case(
            When(
                _counts_in(table), then=_physician_says(table.sign) * WIDTH + _map_says(table.sign)
            )
        )
        for name, table in TABLES.items()
    }
    return answers.alias(**cells)
