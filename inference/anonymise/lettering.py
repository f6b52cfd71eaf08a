"""Tell lettering from tissue, in any script, with a network small enough to run on many frames.

`inference.training.lettering` makes it.
"""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import onnxruntime as ort

from inference.anonymise.shapes import Box
from inference.anonymise.survey import LONG_SIDE_PX, resized
from inference.arrays import Floats, Picture

NETWORK = Path(__file__).with_name("lettering.onnx")
CELL_PX, BLOCK_PX = 4, 8  # It answers for each cell, and takes pictures in whole blocks.
POSSIBLE, PROBABLE, CERTAIN = 0.3, 0.5, 0.8  # a cell's chance
# A mark is sure with this share of its cells certain, within these counts. A small letter has six.
SURE_SHARE, SURE_CELLS = 0.35, (10, 40)
SHRUNK = 0.4  # It knows letters of 8 to 40 pixels, so larger ones are sought in a smaller picture.
TALL_PX = 28


@dataclass(frozen=True)
class Mark:
    """Something that may be a word or a few lines."""

    box: Box
    is_sure: bool


class LetteringNetwork:
    def __init__(self, session: ort.InferenceSession) -> None:
        self._session = session

    def marks(self, grey: Picture, area: Box) -> list[Mark]:
        area = area.within(grey.shape[1], grey.shape[0])
        if min(area.width, area.height) < BLOCK_PX:
            return []
        scale = min(LONG_SIDE_PX / max(grey.shape), 1)
        marks = self._marks(grey, area, scale, known=[])
        large = self._marks(
            grey, area, scale * SHRUNK, known=[mark for mark in marks if mark.is_sure]
        )
        return marks + [
            mark
            for mark in large
            if mark.is_sure and min(mark.box.width, mark.box.height) * scale > TALL_PX
        ]

    def chances(self, grey: Picture) -> Floats:
        """For each cell, the probability that it is inside a word."""
        rows, columns = -grey.shape[0] % BLOCK_PX, -grey.shape[1] % BLOCK_PX
        padded = cv2.copyMakeBorder(grey, 0, rows, 0, columns, cv2.BORDER_REPLICATE)
        return self._session.run(None, {"grey": padded[None, None].astype(np.float32)})[0][0, 0]

    def _marks(self, grey: Picture, area: Box, scale: float, known: list[Mark]) -> list[Mark]:
        """Known marks are no evidence again, or a small word would get a coarse box as well."""
        chances = self.chances(resized(grey[area.slices], scale))
        possible = (chances > POSSIBLE).astype(np.uint8)
        words = cv2.morphologyEx(possible, cv2.MORPH_CLOSE, np.ones((1, 3), np.uint8))
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(words)
        for mark in known:
            corners = mark.box.moved(-area.left, -area.top).corners
            chances[Box.around(corners * scale / CELL_PX).slices] = 0
        sureness = np.maximum(chances - CERTAIN, 0) / (1 - CERTAIN)
        evidence = np.bincount(labels.ravel(), sureness.ravel())
        counts = np.bincount(labels.ravel(), chances.ravel() > POSSIBLE)
        marks = []
        for label in np.unique(labels[chances > PROBABLE]):
            left, top, width, height, _ = boxes[label].tolist()
            cells = Box(left, top, left + width, top + height)
            box = Box.around(cells.corners * CELL_PX / scale + (area.left, area.top))
            is_sure = bool(evidence[label] >= np.clip(SURE_SHARE * counts[label], *SURE_CELLS))
            marks.append(Mark(box.within(grey.shape[1], grey.shape[0]), is_sure))
        return marks
