"""Each frame's time and probabilities, as CSV."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from inference.arrays import Floats
from inference.tasks import TASKS


def timeline_columns() -> list[str]:
    return ["frame", "time_s", *(column for task in TASKS.values() for column in task.columns)]


def write_timeline(path: Path, times_s: Floats, curves: Mapping[str, dict[str, Floats]]) -> None:
    """`curves` are by task. A column that a model did not give is left empty."""
    columns: dict[str, list[Any]] = {"frame": list(range(len(times_s)))}
    columns["time_s"] = _rounded(times_s)
    for task in TASKS.values():
        columns |= {name: [""] * len(times_s) for name in task.columns}
        columns |= {name: _rounded(values) for name, values in curves.get(task.name, {}).items()}
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


def _rounded(values: Floats) -> list[Any]:
    return values.astype(float).round(5).tolist()
