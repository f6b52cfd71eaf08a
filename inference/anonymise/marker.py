"""The orientation marker, and the foot of the ruler, where they can be known."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from inference.anonymise.echoes import Echoes
from inference.anonymise.shapes import Box, opened, outline_mask
from inference.arrays import Floats


@dataclass(frozen=True)
class Marker:
    side: Literal["left", "right"]
    x: float
    y: float


def find_marker(echoes: Echoes, outline: Floats) -> Marker | None:
    """One solid, roundish spot on its own beside the probe's face."""
    height, width = echoes.marks.shape
    outline = outline * echoes.scale
    beam, box = outline_mask(outline, width, height), Box.around(outline)
    marks = echoes.marks & (cv2.dilate(beam, np.ones((3, 3), np.uint8)) == 0)
    marks = cv2.morphologyEx(marks.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 5), np.uint8))
    _, _, spots, centres = cv2.connectedComponentsWithStats(opened(marks, 2, 2).astype(np.uint8))
    face_ends = np.flatnonzero(beam[box.top : box.top + box.height // 20 + 2].any(0))[[0, -1]]
    middle, found = (box.left + box.right) / 2, []
    for (left, top, wide, tall, area), (x, y) in zip(spots[1:], centres[1:], strict=True):
        spot = Box(left, top, left + wide, top + tall)
        is_dot = 0.01 < max(wide, tall) / max(width, height) < 0.05 and 0.7 < wide / tall < 1.4
        # A short word is such a spot too, but it has others in its line or its table.
        touched, in_a_line, in_a_row, in_a_column = (
            marks[spot.grown(across, down).slices].sum() > 1.25 * area
            for across, down in ((wide // 2, tall // 2), (3 * wide, 0), (8 * wide, 0), (0, tall))
        )
        is_alone = not (touched or in_a_line or (in_a_row and in_a_column))
        is_level = -0.3 < (y - box.top) / box.height < 0.12
        by_the_face = is_level and np.abs(face_ends - x).min() < 0.2 * max(box.width, box.height)
        off_centre = 0.02 < abs(x - middle) / box.width < 0.5 + 0.12 * width / box.width
        if is_dot and area > 0.6 * wide * tall and is_alone and by_the_face and off_centre:
            side: Literal["left", "right"] = "left" if x < middle else "right"
            found.append(Marker(side, x / echoes.scale, y / echoes.scale))
    return found[0] if len(found) == 1 else None


def ruler_foot(echoes: Echoes) -> float | None:
    """The last tick's height, if a column of evenly spaced ticks starts level with the skin."""
    marks = (echoes.marks & ~echoes.beam).astype(np.uint8)
    words = cv2.morphologyEx(
        marks, cv2.MORPH_CLOSE, np.ones((1, 5), np.uint8)
    )  # Letters are no ticks.
    _, _, spots, centres = cv2.connectedComponentsWithStats(words)
    unit, skin = max(echoes.marks.shape) / 100, echoes.beam.any(1).argmax()
    is_tick = (spots[:, 2] < 3 * unit) & (spots[:, 3] < 0.6 * unit + 3)
    x, y = centres[is_tick].T
    best = np.empty(0)
    for column in np.unique(x.round()):
        ticks = np.sort(y[np.abs(x - column) < unit / 2 + 1])
        gaps = np.diff(ticks)
        if len(ticks) > max(len(best), 4) and abs(ticks[0] - skin) < 6 * unit + np.median(gaps):
            is_even = (np.abs(gaps / np.median(gaps) - 1) < 0.15).mean() > 0.7
            best = ticks if is_even and np.median(gaps) > unit else best
    return float(best[-1]) + 1 if len(best) else None
