"""The small bright marks of a screen, sorted into possible ticks and possible words."""

from dataclasses import dataclass

import cv2
import numpy as np

from inference.anonymise.shapes import Box
from inference.arrays import Floats, Picture

FAINTEST = 24  # grey levels above the ground
MOST_MARKS = 500  # of each kind; the boldest are kept


@dataclass(frozen=True)
class Mark:
    box: Box
    level: float  # its brightest pixel

    @property
    def middle(self) -> Floats:
        return np.array([self.box.left + self.box.right, self.box.top + self.box.bottom]) / 2


@dataclass(frozen=True)
class Ink:
    contrast: Picture
    ticks: list[Mark]
    words: list[Mark]  # with the words that stand close beside them


def ink_contrast(grey: Picture, long_side: int) -> Picture:
    """How far each pixel stands above its ground. Patches and long lines count as ground."""
    pen, line = long_side // 180 * 2 + 5, long_side // 50 * 2 + 7
    ground = np.zeros_like(grey)
    for shape in ((pen, pen), (1, line), (line, 1)):
        # With nothing beyond the edge, a tick that touches it is no longer than it looks.
        worn = cv2.erode(grey, np.ones(shape, np.uint8), borderValue=(0,))
        ground = cv2.max(ground, cv2.dilate(worn, np.ones(shape, np.uint8)))
    return cv2.subtract(grey, ground)


def find_ink(grey: Picture) -> Ink:
    long_side = max(grey.shape)
    contrast = ink_contrast(grey, long_side)
    # A mark ends where it falls to half its height, and must stand out of the speckle around it.
    half = cv2.dilate(contrast, np.ones((5, 5), np.uint8)) // 2
    around = long_side // 60 * 2 + 9
    speckle = cv2.blur(cv2.min(contrast, (FAINTEST,)), (around, around))
    inked = (contrast > half) & (half > FAINTEST // 2 + speckle)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(inked.astype(np.uint8))
    levels, boldness = np.zeros(count, np.uint8), np.zeros(count, np.uint8)
    np.maximum.at(levels, owners := labels[inked].astype(np.intp), grey[inked])
    np.maximum.at(boldness, owners, contrast[inked])

    _, _, width, height, area = boxes.T
    is_solid = area > 0.6 * width * height
    is_dot = (height <= width + 1) & (height <= long_side / 110 + 2) & is_solid
    is_tick = is_dot | ((height <= long_side / 400 + 3) & (height <= width + 1))
    is_glyph = ~is_tick & (height >= 5) & (height < long_side / 22) & (width < 5 * height)

    def marks(chosen: Picture) -> list[Mark]:
        found = np.flatnonzero(chosen & (boldness > 0))
        found = found[np.argsort(255 - boldness[found], kind="stable")[:MOST_MARKS]]
        return [
            Mark(Box(left, top, left + wide, top + tall), float(level))
            for (left, top, wide, tall, _), level in zip(
                boxes[found].tolist(), levels[found], strict=True
            )
        ]

    # A small, bold letter is as solid as a dot. A broken one can part a word, until the second go.
    words = _joined(_joined(marks(is_glyph), marks(is_tick & (height >= 5))), [])
    return Ink(contrast, marks(is_tick), words)


def _joined(glyphs: list[Mark], dots: list[Mark]) -> list[Mark]:
    """From left to right. A dot begins no word, and joins one only if it sits on its line."""
    words: list[Mark] = []
    ordered = [(glyph, False) for glyph in glyphs] + [(dot, True) for dot in dots]
    for glyph, is_dot in sorted(ordered, key=lambda each: each[0].box.left):
        at = next((at for at in reversed(range(len(words))) if _follows(glyph, words[at])), None)
        if at is None:
            words += [] if is_dot else [glyph]
        elif not is_dot or _is_small_letter(glyph.box, words[at].box):
            both = Box.around(np.concatenate([words[at].box.corners, glyph.box.corners]))
            words[at] = Mark(both, max(words[at].level, glyph.level))
    return words


def _follows(glyph: Mark, word: Mark) -> bool:
    one, other = glyph.box, word.box
    if one.top >= other.bottom or other.top >= one.bottom:
        return False
    tall = max(one.height, other.height)
    return (
        one.left - other.right < 1.3 * tall
        and min(one.bottom, other.bottom) - max(one.top, other.top) > 0.45 * tall
        and abs(glyph.level - word.level) < 0.35 * max(glyph.level, word.level)
    )


def _is_small_letter(dot: Box, word: Box) -> bool:
    return dot.top > word.top and dot.bottom - word.bottom in range(-word.height // 4, 2)
