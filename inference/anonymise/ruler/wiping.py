"""Hide a ruler from the search for text, to which all of it can look like one upright word."""

from collections.abc import Callable, Sequence

import numpy as np

from inference.anonymise.shapes import Box
from inference.anonymise.survey import Survey
from inference.arrays import Picture


def without_ruler(
    survey: Survey, boxes: Sequence[Box]
) -> tuple[Picture, Callable[[Picture], Picture]]:
    """The steady picture with each box as bright as what is around it, and how to wipe a frame so."""
    small = {box: Box.around(box.corners * survey.scale) for box in boxes}
    grounds = {box: np.median(survey.steady[small[box].grown(3, 3).slices]) for box in boxes}
    steady = survey.steady.copy()
    for box, ground in grounds.items():
        steady[small[box].slices] = ground

    def wiped(pixels: Picture) -> Picture:
        clean = pixels.copy()
        for box, ground in grounds.items():
            clean[box.slices] = ground
        return clean

    return steady, wiped
