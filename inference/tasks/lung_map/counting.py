"""Counting B-lines along a fan's rays. No expert has validated these counts."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from inference.arrays import Floats, Mask, runs

MOST = 10
# As shares of the fan: the widest B-line that is one line, and the narrowest whole rib space.
SINGLE, NARROWEST_SPACE = 0.05, 0.2
WINDOW_S = 0.5


def count_and_coverage(visible: Mask, b_lines: Mask) -> tuple[int, float]:
    """The most B-lines in one rib space, and the share of the visible pleural line that they cover.

    Each argument has a value for every ray. A rib space is an unbroken run of visible pleural line.
    A confluent B-line counts by its width, up to ten for one that fills its space.
    """
    b_lines = b_lines & visible
    if not b_lines.any():
        return 0, 0.0
    single, most = SINGLE * len(visible), 0
    for first, last in runs(visible):
        space = max(last + 1 - first, NARROWEST_SPACE * len(visible))
        widths = (end + 1 - start for start, end in runs(b_lines[first : last + 1]))
        lines = (1 + (MOST - 1) * max(width - single, 0) / (space - single) for width in widths)
        most = max(most, round(sum(lines)))
    return min(most, MOST), float(b_lines.sum() / visible.sum())


def worst_frame(values: Floats, times_s: Floats) -> int:
    """The frame with the highest value that holds for most of half a second."""
    step_s = np.median(np.diff(times_s)) if len(times_s) > 1 else WINDOW_S
    width = int(np.clip(round(WINDOW_S / max(step_s, 1e-3)), 1, len(values)))
    windows = sliding_window_view(values, width)
    middles = windows.argsort(1, kind="stable")[:, (width - 1) // 2] + np.arange(len(windows))
    return int(middles[values[middles].argmax()])
