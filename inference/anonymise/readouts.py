"""A scanner's own readouts, which are covered like any text but are no reason to hold a clip.

The whole line must be made of them. A number passes only with its label or unit, and with too few
digits to be a date or a record number. No free word passes.
"""

import re

import numpy as np

from inference.anonymise.ocr import TextFinder
from inference.anonymise.shapes import Box
from inference.anonymise.survey import brightness, stroke_map
from inference.arrays import Picture

INDEX = r"[0-9O][.,][0-9O]{1,2}"
DEPTH_CM = r"[1-3]?\d(?:[.,]\d)?"
PRESETS = (
    "Lung|Lungs|Pleura|Pleural|Thorax|Thoracic|Abdomen|Abdominal|Cardiac|Vascular|Venous|Arterial"
    "|Superficial|SmallParts|SoftTissue|Musculoskeletal|MSK"
)
READOUTS = (
    rf"(?:M[Il1]|T[Il1][SBCsbc]?)[:=<>]{{0,2}}{INDEX}",  # mechanical and thermal indices
    rf"(?:(?i:Depth):?|D:?)?{DEPTH_CM}cm",
    rf"(?i:Depth):?{DEPTH_CM}",
    r"\d\d?(?:[.,]\d)?MHz",
    r"(?:FR:?)?1?\d?\d(?:Hz|(?i:fps))",
    r"(?:(?i:Gain)|Gn|DR):?(?:100|\d\d?)(?:%|dB)?",
    r"-?1?\d?\ddB",
    r"[CLPS]\d\d?-\d",  # a probe, by its band of frequencies
    r"2D|B-?[Mm]ode|TGC",
    rf"(?:Preset:?)?(?i:{PRESETS})",
)
ONE = re.compile("|".join(f"(?:{each})" for each in READOUTS), re.ASCII)
LONGEST, MOST_WORDS = 80, 4  # letters in a line, and words in one readout
LEAST_CONFIDENCE = 0.85


def shows_only_readouts(finder: TextFinder, picture: Picture, box: Box) -> bool:
    """Whether all the lettering in that box, which may be several lines, reads as readouts."""
    lines = [line for line, _ in finder.candidates(picture, box.grown(12, 8)) if line.overlaps(box)]
    if len(lines) < 2:
        return is_readout(*finder.read_whole(picture[box.grown(3, 2).slices]))
    return _leave_no_ink(lines, picture, box) and all(
        is_readout(*finder.read_whole(picture[line.slices])) for line in lines
    )


def _leave_no_ink(lines: list[Box], picture: Picture, box: Box) -> bool:
    """The detector can pass over a word, which must not then go with the readouts around it."""
    strokes = stroke_map(
        brightness(picture[box.slices]) if picture.ndim == 3 else picture[box.slices]
    )
    unread = strokes.copy()
    for line in lines:
        unread[line.moved(-box.left, -box.top).slices] = 0
    return bool(np.sum(unread) <= 0.02 * np.sum(strokes))


def is_readout(text: str, confidence: float) -> bool:
    """Whether a line, as the recogniser read it, is one readout or several and nothing else."""
    words = re.sub(r"[|;]|,(?!\d)", " ", text).split()
    if confidence < LEAST_CONFIDENCE or not words or len(text) > LONGEST:
        return False
    ends = {0}  # The counts of leading words that are whole readouts.
    for end in range(1, len(words) + 1):
        starts = (start for start in ends if end - start <= MOST_WORDS)
        if any(_is_one(words[start:end]) for start in starts):
            ends.add(end)
    return len(words) in ends


def _is_one(words: list[str]) -> bool:
    """Recognisers add and drop spaces, but two numbers are never joined into one."""
    return not re.search(r"\d \d", " ".join(words)) and bool(ONE.fullmatch("".join(words)))
