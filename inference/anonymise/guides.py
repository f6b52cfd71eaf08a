"""What we draw beside the beam in place of the scanner's own marker and ruler."""

import cv2
import numpy as np

from inference.anonymise.marker import Marker
from inference.anonymise.ruler.extent import Extent
from inference.anonymise.shapes import Box
from inference.arrays import Floats, Picture

INK = (90, 190, 230)


def _unit(width: int, height: int) -> int:
    return max(round(min(width, height) / 100), 2)


def draw_marker(backdrop: Picture, marker: Marker) -> None:
    radius = _unit(backdrop.shape[1], backdrop.shape[0])
    cv2.circle(backdrop, (round(marker.x), round(marker.y)), radius, INK, -1, cv2.LINE_AA)


def centimetre_ticks(outline: Floats, size: tuple[int, int], mm_per_px: float) -> list[Box]:
    """From the skin down, longer at every fifth."""
    extent, unit = Extent.of(outline), _unit(*size)
    right, pen = min(extent.box.right + 3 * unit, size[0]), max(unit // 4, 1)
    tops = np.round(np.arange(extent.skin, extent.box.bottom, 10 / mm_per_px) - pen / 2)
    return [
        Box(right - unit * (1 if centimetre % 5 else 2), top, right, top + pen)
        for centimetre, top in enumerate(tops.clip(0).astype(int).tolist())
    ]
