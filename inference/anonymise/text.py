"""Find all the text in a clip's kept pixels while reading only a few of its frames."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from inference.anonymise.bursts import Burst, find_bursts
from inference.anonymise.ocr import TextFinder
from inference.anonymise.shapes import Box, Cover
from inference.anonymise.survey import CELL_PX, Survey
from inference.arrays import Mask
from inference.readers import Frame

FADE_S = 0.4  # Text is covered this long before and after, while it fades or slides.
LOOKS, LOOKS_PER_S = 40, 10  # More than this is not a still label but, say, a scrolling trace.


@dataclass(frozen=True)
class FoundText:
    covers: list[Cover]
    complete: bool  # False if there was too much to read it all
    readouts: list[Cover] = field(default_factory=list)  # to cover too, but with no hold


def find_text(
    finder: TextFinder,
    survey: Survey,
    frames: Callable[[], Iterator[Frame]],
    kept: Mask,
    ruler: Sequence[Box] = (),
) -> FoundText:
    kept = kept.copy()
    for box in ruler:
        kept[box.slices] = 0
    left, top, width, height = cv2.boundingRect(kept)
    area = Box(left, top, left + width, top + height).grown(8, 8)
    if len(survey.times_s) == 1:
        steady = survey.first
    else:
        steady = cv2.resize(survey.steady, survey.size, interpolation=cv2.INTER_CUBIC)
    covers = [Cover(_padded(box)) for box in finder.find(steady, area, kept)]

    bursts = find_bursts(survey, kept)
    looks = sorted(
        ((strength, index, burst) for burst in bursts for index, strength in burst.looks),
        key=lambda look: -look[0],
    )
    budget = LOOKS + round(LOOKS_PER_S * survey.duration_s)
    wanted: dict[int, list[Burst]] = defaultdict(list)
    for _, index, burst in looks[:budget]:
        wanted[index].append(burst)
    cell = round(CELL_PX / survey.scale)
    for index, frame in enumerate(itertools.islice(frames(), max(wanted, default=-1) + 1)):
        for burst in wanted.get(index, ()):
            # Letters over bright tissue may not have raised the alarm, so read the whole line.
            near = burst.box(survey)
            line = Box(area.left, near.top - cell, area.right, near.bottom + cell)
            for box in finder.find(frame.pixels, line, kept):
                covers.append(_cover_burst(survey, burst, box))
    return FoundText(list(dict.fromkeys(covers)), complete=len(looks) <= budget)


def _padded(box: Box) -> Box:
    """Detectors clip accents, and the first or last letter."""
    unit = min(box.width, box.height)
    return box.grown(unit // 2, unit // 6 + 1)


def _cover_burst(survey: Survey, burst: Burst, text: Box) -> Cover:
    """Cover wherever the burst went, since text may slide, or be typed letter by letter."""
    box, near = _padded(text), burst.box(survey)
    if near.overlaps(text):
        box = Box.around(np.concatenate([box.corners, near.corners]))
    times_s = survey.times_s
    first = int(np.searchsorted(times_s, times_s[burst.first] - FADE_S))
    last = int(np.searchsorted(times_s, times_s[burst.last] + FADE_S))
    return Cover(box, max(min(first, burst.first - 1), 0), max(last, burst.last + 1))
