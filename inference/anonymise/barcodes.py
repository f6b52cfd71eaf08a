"""A barcode or QR code can spell a name or a record number, so it counts as text."""

import numpy as np
import zxingcpp

from inference.anonymise.shapes import Box
from inference.anonymise.survey import brightness
from inference.arrays import Picture

ALIKE = 0.6  # the correlation of two rows of the same bars


def find_barcodes(picture: Picture) -> list[Box]:
    grey = brightness(picture) if picture.ndim == 3 else picture
    boxes = []
    for code in zxingcpp.read_barcodes(grey):
        at = code.position
        corners = (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
        box = Box.around(np.array([(corner.x, corner.y) for corner in corners]))
        box = box.grown(2, 2).within(*grey.shape[::-1])
        if 45 < code.rotation % 180 < 135:
            rows = _along_bars(grey.T, Box(box.top, box.left, box.bottom, box.right))
            boxes.append(Box(rows.top, rows.left, rows.bottom, rows.right))
        else:
            boxes.append(_along_bars(grey, box))
    return boxes


def _along_bars(grey: Picture, box: Box) -> Box:
    """A striped code is reported only between the rows that were tried, and any one row spells it."""
    rows = grey[:, box.left : box.right].astype(np.float32)
    rows -= rows.mean(1, keepdims=True)
    middle = rows[(box.top + box.bottom) // 2]
    is_bars = rows @ middle > ALIKE * np.linalg.norm(rows, axis=1) * np.linalg.norm(middle)
    top, bottom = box.top, box.bottom
    while top > 0 and is_bars[top - 1]:
        top -= 1
    while bottom < len(rows) and is_bars[bottom]:
        bottom += 1
    return Box(box.left, top, box.right, bottom)
