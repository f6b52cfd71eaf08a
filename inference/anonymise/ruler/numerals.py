"""The numerals beside a row of ticks, and the one even scale that they spell."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from inference.anonymise.ruler.extent import Extent
from inference.anonymise.ruler.ink import Mark
from inference.anonymise.ruler.lettering import Length, LengthReader
from inference.anonymise.ruler.ticks import Row
from inference.anonymise.shapes import Box

ROUND_STEPS = (0.1, 0.2, 0.25, 0.5, 1, 2, 2.5, 5, 10, 20)  # from tick to tick, in cm or mm
MOST_READ = 16


@dataclass(frozen=True)
class Numbering:
    row: Row
    per_tick: float
    zero: float  # the tick number at which it would say 0
    numerals: dict[int, Length]  # by tick number

    def value_at(self, number: float) -> float:
        return round((number - self.zero) * self.per_tick, 3)


def words_beside(row: Row, words: list[Mark]) -> list[Box]:
    """The short words that stand close to the row, nearest first."""
    longest = max(tick.box.width for tick in row.ticks.values())
    near = []
    for word in words:
        box, gap = word.box, abs(row.aside(word.middle)) - word.box.width / 2
        along = row.level_with(box) * row.pitch_px
        is_level = -1.5 * row.pitch_px - box.height < along < (row.last + 5) * row.pitch_px
        if is_level and gap < longest + 2.2 * box.height and box.width < 6 * box.height:
            near.append((-word.level // 40, gap, box))
    return [box for *_, box in sorted(near, key=lambda each: each[:2])][:MOST_READ]


def find_numbering(row: Row, lengths: list[Length], extent: Extent) -> Numbering | None:
    """Three numerals that agree, or two that also put zero at the skin."""
    found = [each for each in _numberings(row, lengths) if _is_likely(each, extent)]
    best = max(found, key=lambda each: len(each.numerals), default=None)
    if best is None:
        return None
    rivals = (each for each in found if each.per_tick != best.per_tick)
    return None if any(len(each.numerals) == len(best.numerals) for each in rivals) else best


def _numberings(row: Row, lengths: list[Length]) -> Iterator[Numbering]:
    places = {length: row.level_with(length.box) for length in lengths}
    for one, per_tick in itertools.product(lengths, ROUND_STEPS):
        number, numerals = round(places[one]), {}
        for other, place in places.items():
            ticks = (other.value - one.value) / per_tick
            off_px = abs(place - places[one] - ticks) * row.pitch_px
            # The first and last are often moved a little, to stay on the screen.
            slack_px = min(0.8 * one.box.height, 0.08 * abs(ticks) * row.pitch_px + 1)
            is_alike = 0.7 < other.box.height / one.box.height < 1.45
            if abs(ticks - round(ticks)) < 1e-6 and off_px < slack_px and is_alike:
                numerals[number + round(ticks)] = other
        if len(numerals) > 1:
            yield Numbering(row, per_tick, number - one.value / per_tick, numerals)


def _is_likely(numbering: Numbering, extent: Extent) -> bool:
    skin, foot = extent.span_on(numbering.row)
    # A zoomed picture starts deeper than zero, but no ruler starts far below the skin.
    late_px = (numbering.zero - skin) * numbering.row.pitch_px
    slack_px = 0.06 * extent.depth_px + extent.skin - extent.box.top
    if len(numbering.numerals) == 2:
        return abs(late_px) < slack_px
    return late_px < 2 * slack_px and min(numbering.numerals) < foot


def with_faint_numerals(numbering: Numbering, read: LengthReader, extent: Extent) -> Numbering:
    """Look where the others say that more would be, since speckle breaks up or joins a numeral."""
    row, numerals = numbering.row, dict(numbering.numerals)
    for number in range(round(numbering.zero), int(extent.span_on(row)[1]) + 2):
        value = numbering.value_at(number)
        if number in numerals or value % 0.5:
            continue
        for box in _likely_boxes(numbering, number):
            if box.overlaps(extent.box) and (length := read(box)) and length.value == value:
                numerals[number] = length
                break
    return replace(numbering, numerals=numerals)


def _likely_boxes(numbering: Numbering, number: int) -> list[Box]:
    """A known numeral's box, moved along the row, and widened if this one has a digit more."""
    value = numbering.value_at(number)
    if value % 1 and not any(each.value % 1 for each in numbering.numerals.values()):
        return []

    def more_digits(length: Length) -> int:
        return len(str(int(value))) - len(str(int(length.value)))

    at, model = min(
        numbering.numerals.items(),
        key=lambda each: (bool(each[1].mm_per_unit), abs(more_digits(each[1])), -each[1].box.width),
    )
    across, down = np.round((number - at) * numbering.row.step).astype(int).tolist()
    box, wider = model.box.moved(across, down), round(0.8 * model.box.height * more_digits(model))
    boxes = replace(box, left=box.left - wider), replace(box, right=box.right + wider)
    return [each.grown(1, 0) for each in dict.fromkeys(boxes) if each.width > 1]


def mm_per_unit(numbering: Numbering, extent: Extent) -> int | None:
    """Centimetres or millimetres, if it is written or only one of them is a possible depth."""
    lengths = numbering.numerals.values()
    if written := {length.mm_per_unit for length in lengths if length.mm_per_unit}:
        return written.pop() if len(written) == 1 else None
    depth = numbering.value_at(max(extent.span_on(numbering.row)[1], numbering.row.last))
    if any(length.value % 5 for length in lengths):  # Millimetres are counted in fives.
        return 10 if depth < 40 else None
    in_tens = not any(length.value % 10 for length in lengths)
    if depth < extent.most_cm or not (in_tens or extent.is_linear or depth > 33):
        return 10
    return 1 if depth > 1.4 * extent.most_cm else None
