"""Read a screen's depth ruler: its scale, if that is beyond doubt, and where it is drawn."""

from dataclasses import dataclass

import numpy as np

from inference.anonymise.ocr import TextFinder
from inference.anonymise.ruler import stated
from inference.anonymise.ruler.extent import Extent
from inference.anonymise.ruler.ink import find_ink
from inference.anonymise.ruler.lettering import Length, LengthReader
from inference.anonymise.ruler.numerals import (
    Numbering,
    find_numbering,
    mm_per_unit,
    with_faint_numerals,
    words_beside,
)
from inference.anonymise.ruler.ticks import Row, find_rows
from inference.anonymise.shapes import Box, outline_mask
from inference.anonymise.survey import Survey
from inference.arrays import Floats, Picture

ROWS_TRIED = 3


@dataclass(frozen=True)
class Ruler:
    mm_per_px: float | None = None
    ticks: tuple[Box, ...] = ()
    numerals: tuple[Box, ...] = ()  # each read as the very depth at which it stands


def read_ruler(finder: TextFinder, survey: Survey, outline: Floats) -> Ruler:
    """In pixels of the source. A ruler that changes during the clip gives no scale."""
    ruler = _Screen(finder, survey.steady, outline * survey.scale).ruler()
    if ruler.mm_per_px and not any(_differs(ruler, survey.steady, s) for s in survey.samples):
        mm_per_px = round(ruler.mm_per_px * survey.scale, 5)
    else:
        mm_per_px = None

    def placed(boxes: tuple[Box, ...]) -> tuple[Box, ...]:
        return tuple(Box.around(box.grown(1, 1).corners / survey.scale) for box in boxes)

    return Ruler(mm_per_px, placed(ruler.ticks), placed(ruler.numerals))


def _differs(ruler: Ruler, steady: Picture, sample: Picture) -> bool:
    """Whether this frame has lost some of the ruler's marks, but not the rest of the screen."""

    def is_lost(box: Box) -> bool:
        usual, now = (picture[box.slices].astype(int) for picture in (steady, sample))
        around = steady[box.grown(2, 2).slices]
        contrast = int(usual.max()) - int(around.min())
        inked = usual >= usual.max() - 0.3 * contrast
        return bool((now[inked] < usual[inked] - 0.5 * contrast).mean() > 0.2)

    return any(
        np.mean([is_lost(box) for box in boxes]) > 0.3
        for boxes in (ruler.ticks, ruler.numerals)
        if boxes
    )


class _Screen:
    def __init__(self, finder: TextFinder, grey: Picture, outline: Floats) -> None:
        self._grey, self._extent = grey, Extent.of(outline)
        self._kept = outline_mask(outline, *grey.shape[::-1])
        self._ink = find_ink(grey)
        self._read = LengthReader(finder, self._ink.contrast)

    def ruler(self) -> Ruler:
        rows = find_rows(self._ink.ticks, self._grey.shape)
        rows = [row for row in rows if row.last * row.pitch_px > 0.25 * self._extent.depth_px]
        rows = rows[:ROWS_TRIED]
        for row in rows:
            if numbering := find_numbering(row, self._lengths_beside(row), self._extent):
                return self._numbered(with_faint_numerals(numbering, self._read, self._extent))
        beside = [row for row in rows if stated.runs_beside(row, self._extent)]
        return self._ticked(beside[0]) if beside else self._stated_alone()

    def _lengths_beside(self, row: Row) -> list[Length]:
        return list(filter(None, map(self._read, words_beside(row, self._ink.words))))

    def _stated_depths(self) -> list[Length]:
        return list(stated.stated_depths(self._ink.words, self._read, self._kept))

    def _numbered(self, numbering: Numbering) -> Ruler:
        row = numbering.row
        unit = mm_per_unit(numbering, self._extent) or self._unit_by_stated_depth(numbering)
        mm_per_px = numbering.per_tick * unit / row.pitch_px if unit else None
        return Ruler(mm_per_px, _boxes(row), tuple(n.box for n in numbering.numerals.values()))

    def _unit_by_stated_depth(self, numbering: Numbering) -> int | None:
        foot = max(self._extent.span_on(numbering.row)[1], numbering.row.last)
        ratios = [stated.depth_mm(d) / numbering.value_at(foot) for d in self._stated_depths()]
        units = [unit for unit in (1, 10) if any(0.9 < ratio / unit < 1.2 for ratio in ratios)]
        return units[0] if len(units) == 1 else None

    def _ticked(self, row: Row) -> Ruler:
        at_foot = stated.depths_at_foot(row, self._lengths_beside(row))
        for depths in (at_foot, self._stated_depths()):
            steps = {d: step for d in depths if (step := stated.tick_step_mm(row, self._extent, d))}
            if len(set(steps.values())) == 1:
                mm_per_px = next(iter(steps.values())) / row.pitch_px
                return Ruler(mm_per_px, _boxes(row), tuple(depth.box for depth in steps))
        return Ruler()

    def _stated_alone(self) -> Ruler:
        """With no ticks to check it, the depth must be the only one, and the beam seen whole."""
        if not self._extent.has_sharp_ends(self._grey):
            return Ruler()
        depths = self._stated_depths()
        depths = [depth for depth in depths if depth.is_titled] or depths
        values = {stated.depth_mm(depth) for depth in depths}
        if len(values) != 1 or (min(values) % 5 and not depths[0].is_titled):
            return Ruler()
        return Ruler(min(values) / self._extent.depth_px, (), (depths[0].box,))


def _boxes(row: Row) -> tuple[Box, ...]:
    return tuple(tick.box for tick in row.ticks.values())
