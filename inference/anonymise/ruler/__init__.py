"""Read a screen's depth ruler: its scale, if that is beyond doubt, and where it is drawn."""

from dataclasses import dataclass

import numpy as np

from inference.anonymise.ocr import TextFinder
from inference.anonymise.ruler import stated
from inference.anonymise.ruler.extent import Extent
from inference.anonymise.ruler.ink import Mark, find_ink
from inference.anonymise.ruler.lettering import Length, LengthReader
from inference.anonymise.ruler.numerals import (
    Numbering,
    find_numbering,
    mm_per_unit,
    with_faint_numerals,
    words_beside,
)
from inference.anonymise.ruler.ticks import Row, find_rows, spine_of
from inference.anonymise.shapes import Box, outline_mask
from inference.anonymise.survey import Survey
from inference.arrays import Floats, Picture

ROWS_TRIED = 3


@dataclass(frozen=True)
class Ruler:
    mm_per_px: float | None = None
    ticks: tuple[Box, ...] = ()  # with the line that joins them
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
    """Whether this frame lacks many of the ruler's ticks, or of its numerals."""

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
        rows = self._rows(self._ink.ticks, fewest=4)
        numberings = [find_numbering(row, self._lengths_beside(row), self._extent) for row in rows]
        rulers = [self._numbered(each, self._ticks(each.row)) for each in numberings if each]
        if rulers := rulers or self._numerals_alone():
            return _together(rulers)
        beside = [row for row in rows if stated.runs_beside(row, self._extent)]
        return self._ticked(beside[0]) if beside else self._stated_alone()

    def _rows(self, marks: list[Mark], fewest: int) -> list[Row]:
        rows = find_rows(marks, self._grey.shape, fewest)
        return list(filter(self._extent.could_have, rows))[:ROWS_TRIED]

    def _numerals_alone(self) -> list[Ruler]:
        """A ruler with few ticks or none is known by its evenly spaced numerals."""
        short = [word for word in self._ink.words if word.box.width < 4 * word.box.height]
        rulers = []
        for row in self._rows(sorted(short, key=lambda word: -word.level)[:40], fewest=3):
            lengths = list(filter(None, map(self._read, _boxes(row))))
            numbering = find_numbering(row, lengths, self._extent)
            if numbering and len(numbering.numerals) >= 3:
                rulers.append(self._numbered(numbering, ticks=()))
        return rulers

    def _ticks(self, row: Row) -> tuple[Box, ...]:
        return *_boxes(row), *spine_of(row, self._grey)

    def _lengths_beside(self, row: Row) -> list[Length]:
        return list(filter(None, map(self._read, words_beside(row, self._ink.words))))

    def _stated_depths(self) -> list[Length]:
        return list(stated.stated_depths(self._ink.words, self._read, self._kept))

    def _numbered(self, numbering: Numbering, ticks: tuple[Box, ...]) -> Ruler:
        row, numbering = numbering.row, with_faint_numerals(numbering, self._read, self._extent)
        unit = mm_per_unit(numbering, self._extent) or self._unit_by_stated_depth(numbering)
        mm_per_px = numbering.per_tick * unit / row.pitch_px if unit else None
        return Ruler(mm_per_px, ticks, tuple(n.box for n in numbering.numerals.values()))

    def _unit_by_stated_depth(self, numbering: Numbering) -> int | None:
        foot = max(self._extent.span_on(numbering.row)[1], numbering.row.last)
        ratios = [stated.depth_mm(d) / numbering.value_at(foot) for d in self._stated_depths()]
        units = [unit for unit in (1, 10) if any(0.9 < ratio / unit < 1.2 for ratio in ratios)]
        return units[0] if len(units) == 1 else None

    def _ticked(self, row: Row) -> Ruler:
        def steps_mm(depths: list[Length]) -> dict[Box, float]:
            steps = {each.box: stated.tick_step_mm(row, self._extent, each) for each in depths}
            return {box: step for box, step in steps.items() if step}

        at_foot = stated.depths_at_foot(row, self._lengths_beside(row), self._extent)
        steps = steps_mm(at_foot) or steps_mm(self._stated_depths())
        if len(set(steps.values())) != 1:
            return Ruler()
        return Ruler(max(steps.values()) / row.pitch_px, self._ticks(row), tuple(steps))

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


def _together(rulers: list[Ruler]) -> Ruler:
    """Some screens have a ruler on each side, and then they must agree."""
    scales = [ruler.mm_per_px for ruler in rulers if ruler.mm_per_px]
    return Ruler(
        scales[0] if scales and max(scales) < 1.02 * min(scales) else None,
        tuple(dict.fromkeys(box for ruler in rulers for box in ruler.ticks)),
        tuple(dict.fromkeys(box for ruler in rulers for box in ruler.numerals)),
    )


def _boxes(row: Row) -> tuple[Box, ...]:
    return tuple(tick.box for tick in row.ticks.values())
