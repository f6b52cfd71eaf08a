"""Following the map through a clip. Only a moment's masks are held at once."""

from collections import deque
from dataclasses import replace
from functools import cached_property

import numpy as np

from inference.anonymise.geometry import Geometry
from inference.arrays import Floats
from inference.runtime.heads import FrameScores
from inference.runtime.runner import Classifier
from inference.runtime.signs import B_LINES, MASKS, RIB_SHADOW, SIGNS, decide_sign
from inference.tasks.lung_map.mapped import Mapped
from inference.tasks.lung_map.rays import Rays
from inference.tasks.lung_map.tracing import NOTHING, Trace, trace

# Each frame is averaged with its neighbours, by weights that fall to nothing this far away.
REACH_S = 0.15
MOST_NEIGHBOURS = 15  # on each side, whatever the frame rate


class MapReader:
    def __init__(
        self, model: Classifier, geometry: Geometry, mm_per_px: float | None, times_s: list[float]
    ) -> None:
        self._model, self._mm_per_px, self._times_s = model, mm_per_px, times_s
        self._geometry, self._shows_beam = geometry, geometry.shows_beam
        self._recent: deque[tuple[int, Floats]] = deque(maxlen=2 * MOST_NEIGHBOURS + 1)
        self._traces: list[Trace] = []
        self._given = 0

    @cached_property
    def _rays(self) -> Rays:
        """They are laid out once, from the first frames that show the beam."""
        first = np.mean([masks for at, masks in self._recent if self._shows_beam[at]], axis=0)
        streaks = first[[MASKS.index(B_LINES), MASKS.index(RIB_SHADOW)]]
        return Rays(self._geometry, first.shape[-1], streaks)

    def digest(self, scores: FrameScores) -> FrameScores:
        for masks in scores.heatmaps:
            self._recent.append((self._given, masks.astype(np.float32) / 255))
            self._given += 1
            self._trace_until(self._given - MOST_NEIGHBOURS)
        return replace(scores, heatmaps=np.zeros((len(scores.heatmaps), 0, 0), np.uint8))

    def finish(self, scores: FrameScores, times_s: Floats, duration_s: float) -> Mapped:
        self._trace_until(self._given)
        card, counted = self._model.card, self._shows_beam
        verdicts = {
            sign: decide_sign(card, sign, scores.probabilities, times_s, duration_s, counted)
            for sign in SIGNS
        }
        return Mapped(
            card=card,
            version=self._model.version,
            frames=scores,
            shows_beam=counted,
            verdicts=verdicts,
            traces=self._traces,
            rays=self._rays,
            times_s=times_s,
            mm_per_px=self._mm_per_px,
        )

    def _trace_until(self, end: int) -> None:
        for index in range(len(self._traces), end):
            is_shown = self._shows_beam[index]
            self._traces.append(trace(self._steadied(index), self._rays) if is_shown else NOTHING)

    def _steadied(self, index: int) -> Floats:
        total, weights = np.zeros_like(self._recent[0][1]), 0.0
        for other, masks in self._recent:
            weight = 1 - abs(self._times_s[other] - self._times_s[index]) / REACH_S
            if weight > 0 and self._shows_beam[other]:
                total += np.float32(weight) * masks
                weights += weight
        return total / np.float32(weights)
