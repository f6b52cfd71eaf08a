"""What the lung map said, in queries. `run` is the path to the run from the rows being asked."""

from django.db.models import Case, FloatField, IntegerField, Subquery, When
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from inference.tasks.b_lines import B_LINES
from inference.tasks.lung_map import LUNG_MAP
from lusweb.analysis.predictions import of_run

POSSIBLE, UNSURE, NOT_FLAGGED = range(3)


def call_of(finding: str, run: str) -> Subquery:
    """One of those three, or null where the run had no map, or abstained."""
    present = f"summary__findings__{finding}__present"
    call = Case(
        When(**{present: True}, then=POSSIBLE),
        When(**{present: False}, then=NOT_FLAGGED),
        default=UNSURE,
    )
    return Subquery(of_run(LUNG_MAP, run).filter(run__abstained="").values(call=call))


def probability_of(finding: str, run: str) -> Subquery:
    probability = Cast(KT(f"summary__findings__{finding}__probability"), FloatField())
    return Subquery(of_run(LUNG_MAP, run).values(value=probability))


def count_of(run: str) -> Subquery:
    """Of B-lines, or null where none was given."""
    counted = of_run(B_LINES, run).filter(summary__has_key="count").exclude(summary__count=None)
    return Subquery(counted.values(value=Cast(KT("summary__count"), IntegerField())))
