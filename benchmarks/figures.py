"""Figures for a card, with intervals from resampling patients."""

import numpy as np

from inference.evaluation.metrics import Outcomes, with_intervals
from inference.runtime.card import Figure

DEVELOPMENT = (
    "Through `lusweb analyse`. A development figure: the simulator was improved on these clips."
)


def patients(rows):
    return np.array([row.get("patient") or row.get("group") or row["file"] for row in rows])


def share(measure, rows, test, method=DEVELOPMENT):
    hits = np.array([bool(test(row)) for row in rows])
    found = with_intervals(
        lambda weights: {"share": weights @ hits / weights.sum()}, patients(rows)
    )
    return Figure(measure=measure, count=len(rows), method=method, **found["share"])


def from_probabilities(measure, key, rows, truth, probability, method=DEVELOPMENT):
    positive, chances = (np.array([each(row) for row in rows]) for each in (truth, probability))
    predicted = (chances >= 0.5).astype(int)
    outcomes = Outcomes(np.column_stack([~positive, positive]), predicted, chances, patients(rows))
    found = outcomes.summary()["measures"][key]
    return Figure(measure=measure, count=len(rows), method=method, **found)
