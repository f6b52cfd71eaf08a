"""How well two sides agree, as the dashboard's JSON gives it."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from inference.arrays import Floats
from inference.evaluation.metrics import weighted_kappa, with_intervals
from inference.tasks.scales import GRADES
from lusweb.analysis.findings import POSSIBLE
from lusweb.research.dashboard.map_pairs import NO, WITHIN_ONE, YES
from lusweb.research.dashboard.pairs import GRADE_LABELS, PLEURAL_LABEL, UNSURE

# A matrix's rows and columns. The API names a cell by places in this.
AXIS = (*GRADE_LABELS, PLEURAL_LABEL)
COLUMNS = (*map(str, AXIS), UNSURE)  # The last is beside the matrix, and in none of its measures.
FEW_CLIPS, FEW_PATIENTS = 50, 10
Cell = tuple[Any, int, int]  # a patient, a row and a column


def agreement(rows: Iterable[tuple[Any, str, str]]) -> dict[str, Any]:
    """From rows of a patient and two labels' names. Kappa is on the grades, where both gave one.

    `percent` is the share of all the answers on which the two labels are the same.
    `unsure` counts, for each row, the answers that are left out because the model was unsure.
    """
    place = {label: index for index, label in enumerate(COLUMNS)}

    def measures(table: Floats) -> dict[str, float]:
        return {
            "kappa": weighted_kappa(table[:GRADES, :GRADES]),
            "percent": _percent(table.trace(), table.sum()),
        }

    cells, unsure = [], [0] * len(AXIS)
    for patient, row, column in rows:
        if column == UNSURE:
            unsure[place[row]] += 1
        else:
            cells.append((patient, place[row], place[column]))
    return _tallied(cells, (len(AXIS), len(AXIS)), measures) | {"unsure": unsure}


def map_agreement(rows: Iterable[Cell], *, is_count: bool) -> dict[str, Any]:
    """As percentages. Only "possible" counts as flagged, since only that raises an exam."""

    def of_count(table: Floats) -> dict[str, float]:
        return {"within_one": _percent(table[0, WITHIN_ONE], table.sum())}

    def of_finding(table: Floats) -> dict[str, float]:
        return {
            "flagged_of_yes": _percent(table[YES, POSSIBLE], table[YES].sum()),
            "flagged_of_no": _percent(table[NO, POSSIBLE], table[NO].sum()),
        }

    return _tallied(rows, (1, 3), of_count) if is_count else _tallied(rows, (2, 3), of_finding)


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else np.nan


def _tallied(
    rows: Iterable[Cell], shape: tuple[int, int], measures: Callable[[Floats], dict[str, float]]
) -> dict[str, Any]:
    # Sorted, so that the same patients are drawn in whatever order the database gives its rows.
    tally = Counter(sorted(rows))
    numbers: dict[Any, int] = {}
    patients = np.array([numbers.setdefault(patient, len(numbers)) for patient, _, _ in tally], int)
    cells = np.array([row * shape[1] + column for _, row, column in tally], int)
    counts = np.array(list(tally.values()), float)

    def table(weights: Any) -> Floats:
        return np.bincount(cells, weights * counts, shape[0] * shape[1]).reshape(shape)

    found = with_intervals(lambda weights: measures(table(weights)), patients) if tally else {}
    return {
        "counts": table(1).astype(int).tolist(),
        "answers": tally.total(),
        "patients": len(numbers),
        **{name: found.get(name) for name in measures(table(1))},
        "is_small": tally.total() < FEW_CLIPS or len(numbers) < FEW_PATIENTS,
    }
