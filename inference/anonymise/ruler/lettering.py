"""Read a word as a length. Nothing else that a screen says is kept."""

import re
from dataclasses import dataclass

import cv2
import numpy as np

from inference.anonymise.ocr import TextFinder
from inference.anonymise.shapes import Box
from inference.arrays import Picture

LEAST_SURE = 0.6
MM_PER_UNIT = {"cm": 10, "mm": 1}
# A tick beside it is read as a dash or a stop, and a frame around it as brackets.
# A measurement has two decimals, and a depth does not.
LENGTH = re.compile(
    r"[-—_·•(\[{]*(?P<title>d|p|depth|prof|tiefe)?[:=.]?"
    r"(?P<number>(?![0o]\d)[\doil|]{1,3}(?:[.,][\do])?)(?P<unit>cm|mm)?[-—_·•.)\]}]*"
)
LOOKALIKES = str.maketrans("oil|,", "0111.")


@dataclass(frozen=True)
class Length:
    box: Box
    value: float
    mm_per_unit: int | None  # None if no unit is written
    is_titled: bool  # as in "Depth 12 cm"


class LengthReader:
    """Reads each box once."""

    def __init__(self, finder: TextFinder, contrast: Picture) -> None:
        self._finder, self._contrast = finder, contrast
        self._read: dict[Box, Length | None] = {}

    def __call__(self, box: Box) -> Length | None:
        if box not in self._read:
            self._read[box] = self._length_in(box)
        return self._read[box]

    def _length_in(self, box: Box) -> Length | None:
        part = self._contrast[box.grown(1, 1).slices]
        if not part.any():
            return None
        margin = box.height // 4 + 1
        black_on_white = 255 - (part * (255 / part.max())).astype(np.uint8)
        framed = cv2.copyMakeBorder(
            black_on_white, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=(255,)
        )
        reading = self._finder.read(framed)
        match = LENGTH.fullmatch(re.sub(r"(?<!\d) | (?!\d)", "", reading.text.lower()))
        if not match or reading.confidence < LEAST_SURE:
            return None
        value = float(match["number"].translate(LOOKALIKES))
        return Length(box, value, MM_PER_UNIT.get(match["unit"]), bool(match["title"]))
