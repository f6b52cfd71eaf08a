"""The view paper's search of its clip rule: all 14,400 settings at once."""

import numpy as np

from inference.arrays import Floats, Mask
from inference.runtime.card import PAPER_FPS, ClipRule
from inference.runtime.clip_rules import moving_average, on_grid

WIDTHS = RUNS = np.arange(1, 41)
THRESHOLDS = np.arange(1, 10) / 10


def positive_calls(positive: Floats, times_s: Floats, duration_s: float) -> Mask:
    """Whether each setting calls this clip positive: (widths, runs, thresholds)."""
    values = positive[on_grid(times_s, duration_s)]
    calls = np.full((len(WIDTHS), len(RUNS), len(THRESHOLDS)), positive.mean() >= 0.5)
    if len(times_s) == 1:
        return calls
    # Past a row's last full window there is nothing, which no run can reach across.
    lowest = np.full((len(WIDTHS), len(values)), -np.inf)
    for row, width in enumerate(WIDTHS[: len(values)]):
        lowest[row, : len(values) - width + 1] = moving_average(values, width)
    for run in range(min(len(RUNS), len(values))):
        level = lowest.max(1)
        fits = np.isfinite(level)
        calls[fits, run] = level[fits, None] >= THRESHOLDS
        lowest = np.minimum(lowest[:, :-1], lowest[:, 1:])
    return calls


def best_rule(right: Floats) -> ClipRule:
    """From each setting's count of right calls. Of equals, the one amid the best neighbours."""
    padded, around = np.pad(right, 1, mode="edge"), np.zeros(right.shape)
    for shift in np.ndindex(3, 3, 3):
        around += padded[
            tuple(slice(at, at + size) for at, size in zip(shift, right.shape, strict=True))
        ]
    width, run, threshold = np.unravel_index(
        (around * (right == right.max())).argmax(), right.shape
    )
    seconds = float(WIDTHS[width] / PAPER_FPS), float(RUNS[run] / PAPER_FPS)
    return ClipRule(window_s=seconds[0], run_s=seconds[1], threshold=float(THRESHOLDS[threshold]))
