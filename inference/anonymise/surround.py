"""The TiAssisto way: keep the screen around the beam, with its text inpainted.

The surround is taken from the first frame and held still, so text that shows there only later
never reaches the output.
"""

import cv2
import numpy as np

from inference.anonymise.ocr import TextFinder, crispness
from inference.anonymise.shapes import Box
from inference.arrays import Mask, Picture

ROUNDS, FAINTEST = 3, 8


def inpaint_text(finder: TextFinder, picture: Picture, beam: Mask) -> tuple[Picture, bool]:
    """Return the picture with its text inpainted outside the beam, and whether there was any."""
    height, width = beam.shape
    holes = np.zeros_like(beam)
    for box, _ in finder.candidates(picture, Box(0, 0, width, height)):
        if crispness(picture[box.slices]) < FAINTEST:  # a plain button or bar
            continue
        unit = min(box.width, box.height)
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
