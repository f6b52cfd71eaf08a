"""What is shown to be lettering in one picture.

Either our network is sure of it, or the recogniser can read it. A detector's word alone is not
enough, since speckle and bronchograms get that too.
"""

import cv2
import numpy as np

from inference.anonymise.lettering import Mark
from inference.anonymise.ocr import TextFinder
from inference.anonymise.shapes import Box
from inference.arrays import Mask, Picture

LEGIBLE = 0.95  # the recogniser's confidence
PLAIN_STROKES = set("xX1Iil一二三十丨")  # how it reads calipers, ticks and A-lines
COLOURED = 60  # grey levels between a pixel's channels
PALE = 110


def find_words(finder: TextFinder, picture: Picture, area: Box, kept: Mask) -> list[Box]:
    """The lettering in that area that reaches where `kept` is set."""
    return [
        mark.box
        for mark in _marks(finder, picture, area)
        if reaches(mark.box, kept)
        and (mark.is_sure or _is_legible(finder, picture, mark.box.grown(2, 2)))
    ]


def find_other_words(
    finder: TextFinder, picture: Picture, area: Box, kept: Mask, known: list[Box]
) -> list[Box]:
    """A second and much dearer opinion, for lettering unlike any that our network learned from."""
    return [
        box
        for box, _ in finder.candidates(picture, area)
        if reaches(box, kept)
        and not any(each.holds(box) for each in known)
        and _is_legible(finder, picture, box)
    ]


def reaches(box: Box, kept: Mask) -> bool:
    """Whether half a letter or more is kept. A box may just touch a beam that its word stands by."""
    unit = min(box.width, box.height)
    core = box.grown(-(unit // 4), -(unit // 4))
    return bool(np.count_nonzero(kept[core.slices]) > unit * unit / 8)


def _marks(finder: TextFinder, picture: Picture, area: Box) -> list[Mark]:
    if picture.ndim == 2:
        return finder.lettering.marks(picture, area)
    red, green, blue = cv2.split(picture)
    brightest, darkest = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    marks = finder.lettering.marks(brightest, area)
    # Yellow on a white pleural line shows only in the darkest channel.
    is_coloured = np.zeros_like(darkest)
    is_coloured[area.slices] = brightest[area.slices] - darkest[area.slices] > COLOURED
    left, top, width, height = cv2.boundingRect(is_coloured)
    if not width:
        return marks
    coloured = Box(left, top, left + width, top + height).grown(16, 16)
    return marks + [
        mark
        for mark in finder.lettering.marks(darkest, coloured)
        if np.median(darkest[mark.box.slices]) > PALE
    ]


def _is_legible(finder: TextFinder, picture: Picture, box: Box) -> bool:
    line = picture[box.slices]
    text, confidence = finder.read(line if line.shape[1] * 1.5 > len(line) else np.rot90(line))
    letters = list(filter(str.isalnum, text))
    is_word = len(letters) >= 2 and not PLAIN_STROKES.issuperset(letters)
    return is_word and confidence > LEGIBLE
