"""From the frames' probabilities to one verdict for the clip.

Rules are held in seconds and applied on an even grid of times, so that neither the frame rate nor
a variable one changes them. At a steady 30 frames a second the view rule is exactly the paper's.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from inference.arrays import Floats, Integers, Mask, runs
from inference.runtime.card import PAPER_FPS, ClipRule


@dataclass(frozen=True)
class Verdict:
    label: int  # an index into the card's labels
    probability: float  # of "pleural", or of "any B-lines"; a value on the smoothed curve
    threshold: float  # that it was held against
    smoothed: Floats  # (frames, labels)
    span: tuple[int, int]  # the first and last frame of the stretch that decided
    key_frame: int


def ticks(seconds: float) -> int:
    return max(round(seconds * PAPER_FPS), 1)


def on_grid(times_s: Floats, duration_s: float) -> Integers:
    """The frame that is on screen at the middle of each thirtieth of a second."""
    middles = (np.arange(ticks(duration_s)) + 0.5) / PAPER_FPS
    return np.maximum(np.searchsorted(times_s, middles, side="right") - 1, 0)


def moving_average(values: Floats, width: int) -> Floats:
    """Along the first axis; full windows only."""
    means: Floats = sliding_window_view(values.astype(np.float64), width, axis=0).mean(-1)
    return means


def sustained(smoothed: Floats, run: int) -> Floats:
    """The level that each run of that many values stays at or above."""
    levels: Floats = sliding_window_view(smoothed, run).min(-1)
    return levels


def decide(rule: ClipRule, probabilities: Floats, times_s: Floats, duration_s: float) -> Verdict:
    """The stretch where labels other than the first are likeliest decides the clip."""
    shown = on_grid(times_s, duration_s)
    width, run = ticks(rule.window_s), ticks(rule.run_s)
    if len(times_s) == 1 or len(shown) < width + run - 1:
        mean = probabilities.mean(0)
        label = _label(mean, 0.5)
        smoothed = np.tile(mean, (len(times_s), 1))
        key_frame = int(probabilities[:, label].argmax())
        return Verdict(label, float(1 - mean[0]), 0.5, smoothed, (0, len(times_s) - 1), key_frame)

    windows = moving_average(probabilities[shown], width)
    # Each frame is drawn with the window centred on it, or with the nearest full one.
    ends_s = np.append(times_s[1:], duration_s)
    centres = ((times_s + ends_s) / 2 * PAPER_FPS).astype(int) - width // 2
    drawn = np.clip(centres, 0, len(windows) - 1)
    if run == 1:  # Decide among the windows that are drawn, so that the curve shows this peak.
        start = int(drawn[windows[drawn, 0].argmin()])
        deciding = windows[start]
    else:
        start = int(sustained(1 - windows[:, 0], run).argmax())
        deciding = windows[start + windows[start : start + run, 0].argmax()]
    label = _label(deciding, rule.threshold)
    first, last = int(shown[start]), int(shown[start + width + run - 2])
    key_frame = first + int(probabilities[first : last + 1, label].argmax())
    probability = float(1 - deciding[0])
    return Verdict(label, probability, rule.threshold, windows[drawn], (first, last), key_frame)


def only_shown(
    shown: Mask, probabilities: Floats, times_s: Floats, duration_s: float
) -> tuple[Floats, Floats, float]:
    """The probabilities, times and duration of the clip with its other frames cut out."""
    if shown.all():
        return probabilities, times_s, duration_s
    ends_s = np.diff(times_s, append=duration_s)[shown].cumsum()
    return probabilities[shown], np.append(0, ends_s[:-1]), ends_s[-1]


def decide_among(
    shown: Mask, rule: ClipRule, probabilities: Floats, times_s: Floats, duration_s: float
) -> Verdict:
    """As if the other frames had been cut out. The span stops short of them, and the curve rests."""
    if shown.all():
        return decide(rule, probabilities, times_s, duration_s)
    frames = np.flatnonzero(shown)
    verdict = decide(rule, *only_shown(shown, probabilities, times_s, duration_s))
    key_frame, span = int(frames[verdict.key_frame]), frames[list(verdict.span)]
    first, last = next(run for run in runs(shown) if run[1] >= key_frame)
    return replace(
        verdict,
        smoothed=verdict.smoothed[np.maximum(shown.cumsum() - 1, 0)],
        span=(max(int(span[0]), first), min(int(span[1]), last)),
        key_frame=key_frame,
    )


def _label(probabilities: Floats, threshold: float) -> int:
    """First whether any, then which: the label can then never contradict the probability."""
    return 1 + int(probabilities[1:].argmax()) if 1 - probabilities[0] >= threshold else 0
