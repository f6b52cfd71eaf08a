"""Each frame's time and probabilities, as CSV."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from inference.arrays import Floats
from inference.tasks import TASKS
from inference.tasks.task import Prediction


def _columns(times_s: Floats, predictions: Mapping[str, Prediction]) -> dict[str, list[Any]]:
    """A model that failed leaves its columns empty."""
    columns = {"frame": list(range(len(times_s))), "time_s": _rounded(times_s)}
    for task in TASKS.values():
        if prediction := predictions.get(task.name):
            smoothed = task.curves(prediction.verdict.smoothed)
            for name, curve in task.curves(prediction.frames.probabilities).items():
                columns[name], columns[f"{name}_smoothed"] = (
                    _rounded(curve),
                    _rounded(smoothed[name]),
                )
        else:
            for name in task.curves(np.zeros((0, len(task.labels)))):
                columns[name] = columns[f"{name}_smoothed"] = [""] * len(times_s)
    return columns


def _rounded(values: Floats) -> list[Any]:
    return values.astype(float).round(5).tolist()


def timeline_columns() -> list[str]:
    return list(_columns(np.zeros(0), {}))


def write_timeline(path: Path, times_s: Floats, predictions: Mapping[str, Prediction]) -> None:
    columns = _columns(times_s, predictions)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
