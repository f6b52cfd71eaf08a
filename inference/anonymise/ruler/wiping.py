"""Hide a ruler from the search for text, to which all of it can look like one upright word."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from inference.anonymise.shapes import Box
from inference.anonymise.survey import Survey
from inference.arrays import Picture
from inference.media.readers import Frame


def without_ruler(
    survey: Survey, frames: Callable[[], Iterator[Frame]], boxes: Sequence[Box]
) -> tuple[Survey, Callable[[], Iterator[Frame]]]:
    """The same clip, with each box as bright as what is usually around it."""
    if not boxes:
        return survey, frames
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

    def wiped_frames() -> Iterator[Frame]:
        return (replace(frame, pixels=wiped(frame.pixels)) for frame in frames())

    return replace(survey, first=wiped(survey.first), steady=steady), wiped_frames
