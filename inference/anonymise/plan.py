"""Decide once what to keep and what to cover in a clip, then apply that to each frame."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inference.anonymise.geometry import Geometry
from inference.anonymise.guides import INK, centimetre_ticks, draw_marker
from inference.anonymise.layout import Layout, find_layout
from inference.anonymise.marker import Marker, find_marker
from inference.anonymise.ocr import TextFinder
from inference.anonymise.ruler import Ruler, read_ruler
from inference.anonymise.shapes import Box, Cover, outline_mask
from inference.anonymise.surround import clean_surround
from inference.anonymise.survey import Survey
from inference.anonymise.text import FoundText, find_text
from inference.arrays import Floats, Mask, Picture
from inference.errors import PlainError
from inference.media.readers import Source

COVER_COLOUR = (72, 86, 112)  # Plainly a box, and never to be taken for tissue or fluid.

NO_SINGLE_BEAM = (
    "No single beam is certain, so the whole picture was kept and any text found was covered."
)
TEXT_IN_BEAM = "There was text inside the beam, and it has been covered."


@dataclass(frozen=True)
class Repair:
    """A person's corrections, in pixels of the upright source picture."""

    outline: tuple[tuple[float, float], ...] = ()
    boxes: tuple[Box, ...] = ()
    automatic_boxes: bool = True  # Off, where ours hid tissue. The output is checked all the same.


@dataclass(frozen=True)
class Plan:
    outline: Floats  # the whole picture, if no beam is certain
    is_beam: bool
    kept: Mask
    backdrop: Picture
    covers: list[Cover]
    marker: Marker | None
    hold: str | None  # why a person must look before any export
    layout: Layout
    mm_per_px: float | None
    old_ticks: list[Box]  # the scanner's, where they lie over the beam
    new_ticks: list[Box]
    keeps_surround: bool
    was_searched: bool  # for text, which a repair can forgo

    @cached_property
    def box(self) -> Box:
        return Box.around(self.outline).within(*self.kept.shape[::-1])

    @cached_property
    def geometry(self) -> Geometry:
        height, width = self.kept.shape
        return Geometry(
            size=(width, height),
            outline=self.outline,
            box=self.box,
            is_beam=self.is_beam,
            turns=self.layout.turns,
            turns_are_certain=self.layout.turns_are_certain,
            shows_beam=self.layout.shows_beam,
        )

    def apply(self, index: int, pixels: Picture) -> Picture:
        clean, where = self.backdrop.copy(), self.box.grown(1, 1).slices
        cv2.copyTo(pixels[where], self.kept[where], clean[where])
        for tick in self.old_ticks:
            clean[tick.slices] = COVER_COLOUR
        for tick in self.new_ticks:
            clean[tick.slices] = INK
        for cover in self.covers:
            if cover.applies_to(index):
                clean[cover.box.slices] = COVER_COLOUR
        return clean


def make_plan(
    finder: TextFinder, source: Source, survey: Survey, *, keep_surround: bool, repair: Repair
) -> Plan:
    drawn = np.clip(np.array(repair.outline, float), 0, survey.size) if repair.outline else None
    layout = find_layout(survey, source, drawn)
    outline, echoes = layout.outline, layout.echoes
    is_beam = outline is not None
    if outline is None:
        outline = Box(0, 0, *survey.size).corners
    kept = outline_mask(outline, *survey.size)
    if cv2.countNonZero(kept) < 64:
        raise PlainError("The outline keeps almost none of the picture.")

    is_upright = is_beam and not layout.turns
    ruler = read_ruler(finder, layout.survey, outline) if is_upright else Ruler()
    mm_per_px = None if layout.depth_changes else source.mm_per_px or ruler.mm_per_px
    old_ticks, numerals = _over(kept, ruler.ticks), _over(kept, ruler.numerals)
    new_ticks = (
        centimetre_ticks(outline, survey.size, mm_per_px) if mm_per_px and is_upright else []
    )

    text = FoundText([])
    if repair.automatic_boxes:
        text = find_text(finder, survey, source.frames, kept, ruler.ticks + ruler.numerals)
    marker = find_marker(echoes, outline) if echoes and is_upright else None
    backdrop = np.zeros_like(survey.first)
    if is_beam and keep_surround:
        backdrop = clean_surround(finder, survey.first, kept)
    elif marker:
        draw_marker(backdrop, marker)
    doubts = (
        (not is_beam, NO_SINGLE_BEAM),
        (text.covers, TEXT_IN_BEAM),
    )
    hold = next((reason for doubt, reason in doubts if doubt), None)
    covers = text.covers + text.readouts + [Cover(box) for box in (*numerals, *repair.boxes)]
    return Plan(
        outline=outline,
        is_beam=is_beam,
        kept=kept,
        backdrop=backdrop,
        covers=covers,
        marker=marker,
        hold=hold,
        layout=layout,
        mm_per_px=mm_per_px,
        old_ticks=old_ticks,
        new_ticks=new_ticks,
        keeps_surround=keep_surround,
        was_searched=repair.automatic_boxes,
    )


def _over(kept: Mask, boxes: tuple[Box, ...]) -> list[Box]:
    """The part of each box that lies over the beam."""
    parts = []
    for box in (each.within(*kept.shape[::-1]) for each in boxes):
        if kept[box.slices].any():
            left, top, width, height = cv2.boundingRect(kept[box.slices])
            parts.append(Box(left, top, left + width, top + height).moved(box.left, box.top))
    return parts
