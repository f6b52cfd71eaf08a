"""Find a beam's two straight sides from the stretches of them that are lit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from inference.anonymise.echoes import Echoes
from inference.anonymise.fan import FLATTEST
from inference.arrays import Floats, Mask, Picture

ANGLES = np.radians(np.arange(0, 62, 0.5))
SLANTED = np.radians(7)


@dataclass(frozen=True)
class Sides:
    apex: tuple[float, float]
    half_angle: float
    left: float  # Upright edges that cut the fan, or else the picture's own.
    right: float


@dataclass(frozen=True)
class _Edge:
    """For each row, how far in from one side of the picture the echoes start."""

    y: Floats
    x: Floats
    sharp: Floats  # 0 to 1; 0 where the picture's border cuts the beam
    slack: float  # the area that may stick out past a side, such as a marker that touches it

    @classmethod
    def of(cls, beam: Mask, contrast: Picture) -> "_Edge":
        y = np.flatnonzero(beam.any(1))
        x = beam[y].argmax(1)
        inside, last = x[:, None] + np.arange(2, 6), beam.shape[1] - 1
        near, deeper = (
            contrast[y[:, None], np.minimum(inside + by, last)].mean(1) for by in (0, 7)
        )
        # A shadow's edge is straight too, but it is a slope and not a step.
        sharp = np.clip((near - 2) / 6, 0, 1) * np.clip(3 * near / (deeper + 1) - 1, 0, 1) * (x > 1)
        return cls(y + 0.5, x.astype(float), sharp, 0.012 * beam.sum())

    def line(self, angle: float) -> tuple[float, float]:
        """The best side at this angle: its support, and its x at the top of the picture."""
        offsets = self.x + self.y * np.tan(angle)
        order = np.argsort(offsets)
        ranked, support = offsets[order], np.append(0, self.sharp[order].cumsum())
        cut_off = ranked * np.arange(1, len(ranked) + 1) - ranked.cumsum()
        starts = ranked[cut_off <= self.slack]
        ends = np.searchsorted(ranked, starts + 2.5 / np.cos(angle), side="right")
        scores = support[ends] - support[: len(starts)]
        best = int(scores.argmax())
        if scores[best] < 0.04 * len(ranked):
            return float(scores[best]), float(ranked[0])
        place = best + 0.3 * (ends[best] - 1 - best)  # its 30th percentile; they are in order
        return float(scores[best]), float(np.interp(place, np.arange(len(ranked)), ranked))


def likely_sides(echoes: Echoes) -> Iterator[Sides]:
    """The sides that are lit; then, for a beam too dim for that, the tightest that hold it."""
    width = echoes.beam.shape[1]
    edges = [_Edge.of(echoes.beam[:, ::way], echoes.contrast[:, ::way]) for way in (1, -1)]
    yield _lit_sides(edges, width, is_cropped=echoes.is_cropped)
    offsets = [edge.x + np.outer(np.tan(ANGLES), edge.y) for edge in edges]
    # The gap that most rows leave, in the upper part, before the beam's floor curves away.
    upper = max(len(edges[0].y) * 3 // 5, 1)
    gaps = sum(np.quantile(each[:, :upper] - each.min(1)[:, None], 0.3, axis=1) for each in offsets)
    best = int(np.argmin(gaps * np.cos(ANGLES)))
    left, from_right = (each[best].min() for each in offsets)
    yield _meeting(max(ANGLES[best], FLATTEST), left, from_right, width)


def _meeting(angle: float, left: float, from_right: float, width: int) -> Sides:
    apex = (left + width - from_right) / 2, (left + from_right - width) / 2 / float(np.tan(angle))
    return Sides(apex, angle, 0, width)


def _lit_sides(edges: list[_Edge], width: int, *, is_cropped: bool) -> Sides:
    rows = len(edges[0].y)
    lines = np.array([[edge.line(angle) for edge in edges] for angle in ANGLES])
    support = lines[:, :, 0].sum(1)
    slanted = support * (ANGLES >= SLANTED)
    # A fan cut to a frame has upright edges too, and they may well be the longer.
    is_fan = slanted.max() > max(0.14 * rows, 0.16 * support.max())
    scores = slanted if is_fan else support * (ANGLES < SLANTED)
    # Neighbouring angles fit a short edge equally well, so take the middle of them.
    near_best = (scores >= 0.97 * scores.max()) & (np.abs(ANGLES - ANGLES[scores.argmax()]) < 0.05)
    angle = float(ANGLES[near_best].mean()) if scores.max() > 0.1 * rows else 0
    angle = max(angle if angle > 0.01 else 0, FLATTEST)

    # In a picture that is cropped to its beam, a side that is not lit is the picture's own.
    left, from_right = (
        0 if is_cropped and not is_fan and lit < 0.1 * rows else place
        for lit, place in (edge.line(angle) for edge in edges)
    )
    cuts = [place if lit > 0.16 * rows and is_fan else 0 for lit, place in lines[0]]
    return replace(_meeting(angle, left, from_right, width), left=cuts[0], right=width - cuts[1])
