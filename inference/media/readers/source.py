"""What every reader returns, and the limits that all of them keep."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from inference.arrays import Picture
from inference.errors import UnreadableClip
from inference.media.readers import refusals

MAX_BYTES = 2**30
MAX_SECONDS = 180
MAX_FRAMES = MAX_SECONDS * 120
MIN_SIDE_PX, MAX_SIDE_PX = 32, 4096
ASSUMED_FPS = 30


@dataclass(frozen=True)
class Frame:
    pixels: Picture  # RGB, upright, with square pixels
    time_s: float  # 0 for the first frame, and always rising
    length_s: float  # how long the file says it is shown; 0 for a still


@dataclass(frozen=True)
class TaggedPatient:
    """Whom a DICOM file says it shows: to compare with the exam's patient, never to store."""

    name: str = field(repr=False)
    identifier: str = field(repr=False)
    birth_date: str = field(repr=False)  # YYYYMMDD


@dataclass(frozen=True)
class Source:
    frames: Callable[[], Iterator[Frame]]  # one pass at a time
    timing_assumed: bool = False
    mm_per_px: float | None = None
    several_panels: bool = False
    patient: TaggedPatient | None = None
    # Given a frame's number and how many there are, it finds that frame if it can be sure of it.
    seek: Callable[[int, int], Picture | None] | None = None

    def picture(self, number: int, count: int) -> Picture:
        """That frame's pixels, exactly as they are among the `count` that `frames` gives."""
        found = self.seek(number, count) if self.seek else None
        return (
            next(itertools.islice(self.frames(), number, None)).pixels if found is None else found
        )


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE_PX:
        raise UnreadableClip(refusals.TOO_MANY_PIXELS)
    if min(width, height) < MIN_SIDE_PX:
        raise UnreadableClip(refusals.TOO_FEW_PIXELS)


def check_length(frames: int, last_time_s: float) -> None:
    if last_time_s > MAX_SECONDS:
        raise UnreadableClip(refusals.TOO_LONG)
    if frames > MAX_FRAMES:
        raise UnreadableClip(refusals.TOO_MANY_FRAMES)


def square_pixels(pixels: Picture, pixel_width_over_height: float) -> Picture:
    """Stretch and never shrink, so that no detail is lost."""
    if abs(pixel_width_over_height - 1) < 0.005:
        return pixels
    import cv2  # The web process reads this module's limits, and has no use for OpenCV.

    width = round(pixels.shape[1] * max(pixel_width_over_height, 1))
    height = round(pixels.shape[0] / min(pixel_width_over_height, 1))
    check_size(width, height)
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_CUBIC)
