"""Rows of evenly spaced ticks, straight down the screen or along the side of a fan."""

from dataclasses import dataclass

import cv2
import numpy as np

from inference.anonymise.ruler.ink import FAINTEST, Mark
from inference.anonymise.shapes import Box
from inference.arrays import Floats, Integers, Picture

LEAST_PITCH_PX = 5
MOST_WALKS = 60
SPINE_PX = 7  # It is thinner than this.
SLANTS = (0.25, 1.4)  # across over down, for the side of a fan


@dataclass(frozen=True)
class Row:
    """Tick number n is at `start + n * step`. Tissue or a focus mark may hide some."""

    start: Floats
    step: Floats
    ticks: dict[int, Mark]  # from 0

    @property
    def pitch_px(self) -> float:
        return float(np.hypot(*self.step))

    @property
    def last(self) -> int:
        return max(self.ticks)

    @property
    def is_slanted(self) -> bool:
        return bool(self.step[0])

    def number_at(self, point: Floats) -> float:
        return float((point - self.start) @ self.step) / self.pitch_px**2

    def level_with(self, box: Box) -> float:
        """The tick number at the height of a numeral's middle."""
        return float(((box.top + box.bottom) / 2 - self.start[1]) / self.step[1])

    def aside(self, point: Floats) -> float:
        """How far to the right of the row the point lies."""
        across, down = point - self.start
        return float(across * self.step[1] - down * self.step[0]) / self.pitch_px


class _Ticks:
    def __init__(self, marks: list[Mark], shape: tuple[int, ...]) -> None:
        self.marks, self.shape = marks, shape
        self.middles = np.array([mark.middle for mark in marks])
        self.lefts = np.array([mark.box.left for mark in marks])
        self.rights = np.array([mark.box.right for mark in marks])
        self._slack = max(shape) / 1000 + 1.1
        self._owners = np.full(shape, -1, np.int16)
        for index in reversed(range(len(marks))):
            self._owners[marks[index].box.grown(2, 2).slices] = index

    def at(self, points: Floats) -> Integers:
        """The tick at each point, or -1."""
        x, y = np.clip(points, 0, np.array(self.shape[::-1]) - 1).astype(int).T
        found = self._owners[y, x]
        is_level = np.abs(self.middles[found, 1] - points[:, 1]) < self._slack
        return np.where(is_level, found, -1)

    def seeds(self, fewest: int) -> list[tuple[int, int, Floats, Floats]]:
        """Two ticks that may be neighbours, with the first's place and the step; likeliest first."""
        y = self.middles[:, 1]
        one, other = np.nonzero(y[None] - y[:, None] > LEAST_PITCH_PX)
        steps, starts = self.middles[other] - self.middles[one], self.middles[one]
        # Long ticks and short ones share an end or a middle, so some column crosses them all.
        left = np.maximum(self.lefts[one], self.lefts[other])
        right = np.minimum(self.rights[one], self.rights[other])
        upright = left <= right
        steps[upright, 0], starts[upright, 0] = 0, (left + right)[upright] / 2
        slant = np.abs(steps[:, 0]) / steps[:, 1]
        along_a_fan = (slant > SLANTS[0]) & (slant < SLANTS[1]) & (steps[:, 1] < self.shape[0] / 6)
        chosen = np.flatnonzero((upright & (steps[:, 1] < self.shape[0] / 2.4)) | along_a_fan)
        met = np.sum([self.at(starts[chosen] + n * steps[chosen]) >= 0 for n in (-2, -1, 2, 3)], 0)
        order = np.lexsort((steps[chosen, 1], -met))[: np.count_nonzero(met >= fewest - 2)]
        return [(one[at], other[at], starts[at], steps[at]) for at in chosen[order]]

    def walk(self, one: int, other: int, start: Floats, step: Floats) -> Row:
        """Go out from two ticks, fitting the row again as it grows."""
        found, reach = {0: one, 1: other}, 2
        while reach * step[1] < 2 * self.shape[0]:
            numbers = np.arange(-reach, reach + 2)
            met = self.at(start + numbers[:, None] * step)
            found |= dict(zip(numbers[met >= 0].tolist(), met[met >= 0].tolist(), strict=True))
            start, step = self._fit(found, start, step)
            reach *= 2
        found = _unbroken(found)
        start, step = self._fit(found, start, step)
        first = min(found)
        ticks = {number - first: self.marks[found[number]] for number in sorted(found)}
        return Row(start + first * step, step, ticks)

    def _fit(self, found: dict[int, int], start: Floats, step: Floats) -> tuple[Floats, Floats]:
        new_step, new_start = np.polyfit(list(found), self.middles[list(found.values())], 1)
        if not step[0]:
            new_step[0], new_start[0] = 0, start[0]
        return new_start, new_step


def _unbroken(found: dict[int, int]) -> dict[int, int]:
    """Without the lone ticks at either end, which are likelier to be a speck or a full stop."""
    numbers = sorted(found)
    while numbers[1] - numbers[0] > 3:
        numbers.pop(0)
    while numbers[-1] - numbers[-2] > 3:
        numbers.pop()
    return {number: found[number] for number in numbers}


def spine_of(row: Row, grey: Picture) -> list[Box]:
    """The upright line that joins the ticks, if there is one."""
    ticks = Box.around(np.concatenate([tick.box.corners for tick in row.ticks.values()]))
    strip = ticks.grown(SPINE_PX, 0).within(*grey.shape[::-1])
    thin = cv2.morphologyEx(grey[strip.slices], cv2.MORPH_TOPHAT, np.ones((1, SPINE_PX), np.uint8))
    columns = np.flatnonzero(np.quantile(thin, 0.3, axis=0) > FAINTEST) + strip.left
    if row.is_slanted or not 0 < len(columns) == np.ptp(columns) + 1:
        return []
    # It may run on for most of a step past the last tick.
    below = np.append(grey[ticks.bottom :, columns].max(1)[: int(row.pitch_px)], 0)
    more = int(np.argmax(below < 0.7 * np.median(grey[ticks.slices[0], columns].max(1))))
    return [Box(int(columns[0]), ticks.top, int(columns[-1]) + 1, ticks.bottom + more)]


def find_rows(marks: list[Mark], shape: tuple[int, ...], fewest: int) -> list[Row]:
    """The fullest rows first. No two share most of their ticks."""
    if len(marks) < fewest:
        return []
    ticks, rows = _Ticks(marks, shape), list[Row]()
    walked: list[set[Mark]] = []
    for one, other, start, step in ticks.seeds(fewest):
        if len(rows) == MOST_WALKS:
            break
        if not any(marks[one] in each and marks[other] in each for each in walked):
            rows.append(ticks.walk(one, other, start, step))
            walked.append(set(rows[-1].ticks.values()))
    best, taken = [], set[Mark]()
    for row in sorted(rows, key=lambda row: -(len(row.ticks) ** 2) / (row.last + 1)):
        own = set(row.ticks.values())
        if len(own - taken) >= max(fewest, 0.4 * (row.last + 1)):
            best.append(row)
            taken |= own
    return best
