"""Find all the text in a clip's kept pixels while looking at only some of its frames."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from inference.anonymise.barcodes import find_barcodes
from inference.anonymise.bursts import find_bursts
from inference.anonymise.ocr import TextFinder
from inference.anonymise.readouts import shows_only_readouts
from inference.anonymise.ruler.wiping import without_ruler
from inference.anonymise.shapes import Box, Cover
from inference.anonymise.survey import Survey
from inference.anonymise.words import find_other_words, find_words
from inference.arrays import Floats, Mask, Picture
from inference.media.readers import Frame

FADE_S = 0.4  # Text is covered this long before and after, while it fades or slides.
MARGIN_PX = 24  # around the beam, so that a word across its edge is seen whole
SLACK_PX = 4  # The same word's box differs by this much from frame to frame.

Frames = Callable[[], Iterator[Frame]]
Pictures = Callable[[set[int]], Iterator[tuple[int, Picture]]]  # of the frames asked for


@dataclass(frozen=True)
class FoundText:
    covers: list[Cover]  # These hold the clip.
    readouts: list[Cover] = field(default_factory=list)  # These are covered with no hold.


@dataclass
class Track:
    """Text that shows for a while, with everywhere that it slid to or was typed."""

    box: Box
    first: int
    last: int
    is_readout: bool


def find_text(
    finder: TextFinder, survey: Survey, frames: Frames, kept: Mask, ruler: Sequence[Box] = ()
) -> FoundText:
    steady, wiped = without_ruler(survey, ruler)

    def pictures(wanted: set[int]) -> Iterator[tuple[int, Picture]]:
        return ((index, wiped(pixels)) for index, pixels in _chosen(survey, frames, wanted))

    search = Search(finder, survey.times_s, kept, ruler)
    if len(survey.times_s) == 1:
        search.look_at_steady(wiped(survey.first))
    else:
        search.look_at_steady(cv2.resize(steady, survey.size, interpolation=cv2.INTER_CUBIC))
        search.look_through(pictures, find_bursts(survey, search.kept), survey.glances)
    return search.found()


class Search:
    """What is inside the `ruler` boxes is not text, and is the caller's to remove."""

    def __init__(
        self, finder: TextFinder, times_s: Floats, kept: Mask, ruler: Sequence[Box]
    ) -> None:
        self._finder, self._times_s, self.kept = finder, times_s, kept.copy()
        for box in ruler:
            self.kept[box.grown(SLACK_PX, SLACK_PX).slices] = 0
        left, top, width, height = cv2.boundingRect(self.kept)
        self._area = Box(left, top, left + width, top + height).grown(8, 8)
        self._steady: list[Track] = []
        self._passing: list[Track] = []

    def look_at_steady(self, picture: Picture, *, second_opinion: bool = True) -> None:
        finder, kept, last = self._finder, self.kept, len(self._times_s) - 1
        words = find_words(finder, picture, self._area.grown(4 * MARGIN_PX, MARGIN_PX), kept)
        if second_opinion:
            words += find_other_words(finder, picture, self._area, kept, words)
        self._steady = [
            Track(box, 0, last, shows_only_readouts(finder, picture, box)) for box in words
        ]
        self._steady += [Track(box, 0, last, is_readout=False) for box in self._barcodes(picture)]

    def look_at_burst(self, index: int, pixels: Picture, burst: Box) -> None:
        # Letters over bright tissue may not have raised the alarm, so the whole line is looked at.
        line = Box(self._area.left, burst.top, self._area.right, burst.bottom)
        self._look(index, pixels, line.grown(0, MARGIN_PX))
        self._scan(index, pixels)

    def glance(self, index: int, pixels: Picture) -> None:
        self._look(index, pixels, self._area)

    def look_through(self, pictures: Pictures, bursts: dict[int, Box], glances: list[int]) -> None:
        for index, pixels in pictures({*bursts, *glances}):
            if index not in glances:
                self.look_at_burst(index, pixels, bursts[index])
                continue
            self.glance(index, pixels)
            if index in bursts or index in glances[::3]:  # Upright bars always make a burst.
                self._scan(index, pixels)
        # Text slides in and out between those looks.
        ends = {end for track in self._passing for end in (track.first, track.last)}
        between = {index for end in ends for index in self._around(end, end)}
        for index, pixels in pictures(between.difference(glances)):
            self.glance(index, pixels)

    def found(self) -> FoundText:
        found = FoundText([])
        for track in self._steady:
            (found.readouts if track.is_readout else found.covers).append(Cover(_padded(track.box)))
        for track in self._passing:
            shown = self._around(track.first, track.last)
            cover = Cover(_padded(track.box), shown[0], shown[-1])
            (found.readouts if track.is_readout else found.covers).append(cover)
        return found

    def _barcodes(self, picture: Picture) -> list[Box]:
        near = self._area.grown(4 * MARGIN_PX, 4 * MARGIN_PX).within(*self.kept.shape[::-1])
        boxes = (box.moved(near.left, near.top) for box in find_barcodes(picture[near.slices]))
        return [box for box in boxes if self.kept[box.slices].any()]

    def _scan(self, index: int, pixels: Picture) -> None:
        for box in self._barcodes(pixels):
            self._follow(index, box, None)

    def _look(self, index: int, pixels: Picture, area: Box) -> None:
        for box in find_words(self._finder, pixels, area, self.kept):
            self._follow(index, box, pixels)

    def _follow(self, index: int, box: Box, legible_in: Picture | None) -> None:
        """Add a sighting to its track. A barcode is legible nowhere, and so is never a readout."""
        core = box.grown(-SLACK_PX, -SLACK_PX)
        if any(_padded(track.box).contains(core) for track in self._steady):
            return
        joined = [
            track
            for track in self._passing
            if track.box.overlaps(core) and index in self._around(track.first, track.last)
        ]
        is_readout = (
            legible_in is not None
            and all(track.is_readout for track in joined)
            and shows_only_readouts(self._finder, legible_in, box)
        )
        whole = Box.around(np.concatenate([box.corners, *(track.box.corners for track in joined)]))
        indices = [index, *(end for track in joined for end in (track.first, track.last))]
        self._passing = [track for track in self._passing if track not in joined]
        self._passing.append(Track(whole, min(indices), max(indices), is_readout))

    def _around(self, first: int, last: int) -> range:
        """Those frames and the fade on each side, which is at least a frame."""
        times_s = self._times_s
        start, end = np.searchsorted(times_s, (times_s[first] - FADE_S, times_s[last] + FADE_S))
        return range(max(min(start, first - 1), 0), min(max(end, last + 1) + 1, len(times_s)))


def _chosen(survey: Survey, frames: Frames, wanted: set[int]) -> Iterator[tuple[int, Picture]]:
    """In order. The clip is decoded only as far as the last of them that the survey did not keep."""
    decoded = max(wanted - survey.glanced.keys(), default=-1) + 1
    for index, frame in enumerate(itertools.islice(frames(), decoded)):
        if index in wanted:
            yield index, frame.pixels
    yield from ((index, survey.glanced[index]) for index in sorted(wanted) if index >= decoded)


def _padded(box: Box) -> Box:
    """Accents, and a thin first or last letter, can lie just outside."""
    unit = min(box.width, box.height, 48)
    return box.grown(unit // 3 + 1, unit // 8 + 1)
