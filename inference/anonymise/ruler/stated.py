"""A depth that the screen states, such as "12 cm", and the scale that follows from it."""

from collections.abc import Iterator

import numpy as np

from inference.anonymise.ruler.extent import Extent
from inference.anonymise.ruler.ink import Mark
from inference.anonymise.ruler.lettering import Length, LengthReader
from inference.anonymise.ruler.ticks import Row
from inference.arrays import Mask

TICK_STEPS_MM = (1, 2, 2.5, 5, 10, 20, 50)
DEPTHS_MM = (10, 400)
MOST_READ = 30


def depth_mm(length: Length) -> float:
    return length.value * (length.mm_per_unit or 10)


def stated_depths(words: list[Mark], read: LengthReader, kept: Mask) -> Iterator[Length]:
    """The lengths outside the beam that have a unit or a title and could be a depth."""
    boxes = [
        word.box
        for word in words
        if 1.8 < word.box.width / word.box.height < 11 and not kept[word.box.slices].all()
    ]
    for box in sorted(boxes, key=lambda box: box.width / box.height)[:MOST_READ]:
        length = read(box)
        if length and length.mm_per_unit and DEPTHS_MM[0] <= depth_mm(length) <= DEPTHS_MM[1]:
            yield length


def depths_at_foot(row: Row, lengths: list[Length], extent: Extent) -> list[Length]:
    """Some rulers have one numeral, by the last tick."""
    return [
        length
        for length in lengths
        if -0.5 < row.level_with(length.box) - row.last < 1.3
        and DEPTHS_MM[0] <= depth_mm(length) <= DEPTHS_MM[1]
        and (length.mm_per_unit or length.value < extent.most_cm)
    ]


def runs_beside(row: Row, extent: Extent) -> bool:
    """Whether the row is full, starts at the skin and is about as long as the beam, or longer."""
    skin, foot = extent.span_on(row)
    slack = 1.1 + 0.05 * (foot - skin)
    is_full = len(row.ticks) > 0.6 * (row.last + 1)
    return is_full and abs(skin) < 2 * slack and row.last > foot - 2 * slack


def tick_step_mm(row: Row, extent: Extent, depth: Length) -> float | None:
    """The round step that makes the ruler as deep as is stated."""
    skin, foot = extent.span_on(row)
    # Zero is at the skin or the first tick. Echoes that fade out end before the next tick.
    least = max(foot, row.last) - max(skin, 0)
    most = (foot if foot > row.last + 0.2 else row.last + 0.9) - min(skin, 0)
    steps = np.array(TICK_STEPS_MM)
    ticks = depth_mm(depth) / steps
    fitting = steps[(ticks > 0.96 * least) & (ticks < max(1.04 * least, most))]
    return float(fitting[0]) if len(fitting) == 1 else None
