"""The TiAssisto way: keep the screen around the beam, with its text inpainted.

The surround is taken from the first frame and held still, so text that shows there only later
never reaches the output.
"""

import cv2
import numpy as np

from inference.anonymise.barcodes import find_barcodes
from inference.anonymise.ocr import TextFinder
from inference.anonymise.shapes import Box
from inference.anonymise.survey import brightness
from inference.anonymise.words import find_words
from inference.arrays import Mask, Picture

ROUNDS, FAINTEST = 3, 8


def inpaint_text(finder: TextFinder, picture: Picture, beam: Mask) -> tuple[Picture, bool]:
    """Return the picture with its text inpainted outside the beam, and whether there was any."""
    height, width = beam.shape
    holes = np.zeros_like(beam)
    whole = Box(0, 0, width, height)
    # No lung is at stake here, so whatever may be text goes, but for plain buttons and bars.
    boxes = [
        box
        for box, _ in finder.candidates(picture, whole)
        if _crispness(picture[box.slices]) >= FAINTEST
    ]
    for box in boxes + find_words(finder, picture, whole, beam == 0) + find_barcodes(picture):
        unit = min(box.width, box.height, 48)
        holes[box.grown(unit // 2, unit // 8 + 1).slices] = 255
    holes[beam > 0] = 0
    return cv2.inpaint(picture, holes, 3, cv2.INPAINT_TELEA), bool(holes.any())


def clean_surround(finder: TextFinder, frame: Picture, beam: Mask) -> Picture:
    # Without the beam, no tissue is smeared outside it, and none is taken for text.
    surround = frame * (beam == 0)[..., None].astype(np.uint8)
    for _ in range(ROUNDS):
        surround, had_text = inpaint_text(finder, surround, beam)
        if not had_text:
            break
    return surround


def _crispness(part: Picture) -> float:
    """How far thin upright strokes stand out."""
    grey = brightness(part)
    pen = np.ones((1, max(len(grey) // 8, 1) * 2 + 1), np.uint8)
    strokes = (cv2.morphologyEx(grey, kind, pen) for kind in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT))
    return max(float(np.percentile(each, 93)) for each in strokes)
