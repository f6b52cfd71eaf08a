"""How well two sides agree, as the dashboard's JSON gives it."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from inference.evaluation.metrics import weighted_kappa, with_intervals
from inference.tasks.scales import GRADES
from lusweb.research.dashboard.pairs import GRADE_LABELS, PLEURAL_LABEL

# A matrix's rows and columns. The API names a cell by places in this.
AXIS = (*GRADE_LABELS, PLEURAL_LABEL)
FEW_CLIPS, FEW_PATIENTS = 50, 10


def agreement(rows: Iterable[tuple[Any, str, str]]) -> dict[str, Any]:
    """From rows of a patient and two labels' names. Kappa is on the grades, where both gave one.

    `percent` is the share of all the answers on which the two labels are the same.
    """
    place = {str(label): index for index, label in enumerate(AXIS)}
    # Sorted, so that the same patients are drawn in whatever order the database gives its rows.
    tally, size = Counter(sorted(rows)), len(AXIS)
    numbers: dict[Any, int] = {}
    patients = np.array([numbers.setdefault(patient, len(numbers)) for patient, _, _ in tally], int)
    cells = np.array([place[row] * size + place[column] for _, row, column in tally], int)
    counts = np.array(list(tally.values()), float)

    def confusion(weights: Any) -> Any:
        return np.bincount(cells, weights * counts, size**2).reshape(size, size)

    def measures(weights: Any) -> dict[str, float]:
        table = confusion(weights)
        return {
            "kappa": weighted_kappa(table[:GRADES, :GRADES]),
            "percent": 100 * table.trace() / table.sum(),
        }

    found = with_intervals(measures, patients) if tally else {}
    return {
        "counts": confusion(1).astype(int).tolist(),
        "answers": tally.total(),
        "patients": len(numbers),
        "kappa": found.get("kappa"),
        "percent": found.get("percent"),
        "is_small": tally.total() < FEW_CLIPS or len(numbers) < FEW_PATIENTS,
    }
