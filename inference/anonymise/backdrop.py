"""The flat parts of a screen: its backdrop, its banners and its panels."""

import cv2
import numpy as np

from inference.anonymise.shapes import grown, opened
from inference.arrays import Mask, Picture


def find_backdrop(grey: Picture, smooth: Picture, moving: Mask, reach: int) -> tuple[Mask, int]:
    """Where there is only backdrop, panel or thin lettering, and the backdrop's brightness."""
    ground, *others = _flat_levels(grey, moving)
    distance = np.abs(smooth.astype(np.int16) - ground)
    plain = distance <= 1
    if ground > 4:  # On a grey screen, a beam's own grey passes through the backdrop's.
        plain = opened(plain & ~moving, reach, reach)
    # Compression leaves a faint halo round anything bright.
    plain |= (distance <= 5) & grown(grey > ground + 90, 17) & ~moving
    for level in others:
        distance = np.abs(smooth.astype(np.int16) - level)
        flat = opened((distance <= 1) & ~moving, reach, reach)
        if _rim(flat).mean() > 0.3 and abs(level - ground) < 8:
            plain |= flat
        else:
            plain |= _panels(flat, distance, plain, is_banner_grey=level > ground + 20)
    return plain, ground


def _rim(picture: Picture) -> Picture:
    """The top and the upper sides, where a cropped beam's far field does not reach."""
    half = len(picture) // 2
    return np.concatenate([picture[0], picture[:half, 0], picture[:half, -1]])


def _flat_levels(grey: Picture, moving: Mask) -> list[int]:
    """The brightness of the backdrop, then of any other flat areas."""
    spread = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((7, 7), np.uint8))
    counts = np.bincount(grey[(spread <= 1) & ~moving], minlength=256)
    levels = []
    while counts.max() > 0.004 * grey.size:
        levels.append(int(counts.argmax()))
        counts[max(levels[-1] - 1, 0) : levels[-1] + 2] = 0
    # A picture cropped to its beam has no backdrop, though its far field may be flat.
    rim = _rim(grey).astype(np.int16)
    ground = min((level for level in levels if (np.abs(rim - level) <= 1).mean() > 0.05), default=0)
    return [ground, *(level for level in levels if level != ground)]


def _panels(flat: Mask, distance: Picture, plain: Mask, *, is_banner_grey: bool) -> Mask:
    """Flat oblongs that end sharply. A flat far field is round, or fades into its echoes."""
    height, panels = len(flat), np.zeros_like(flat)
    soft = (distance > 1) & (distance <= 5) & ~plain
    for edge in (np.arange(height), np.arange(height)[::-1]) if is_banner_grey else ():
        rows = edge[: height // 6]  # A banner, with its lettering and its blurred edge.
        solid = np.flatnonzero(flat[rows].mean(1) > 0.3)
        if len(solid) and solid[0] < 6 and (distance[edge[solid[-1] + 14]] > 12).mean() > 0.6:
            panels[rows[: solid[-1] + 4]] = True
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(flat.astype(np.uint8))
    for label in range(1, count):
        if boxes[label, 4] > 0.003 * flat.size:
            own = labels == label
            hull = cv2.convexHull(cv2.findNonZero(own.astype(np.uint8)))
            is_oblong = cv2.contourArea(hull) > 0.88 * (boxes[label, 2] - 1) * (boxes[label, 3] - 1)
            if is_oblong and soft[grown(own, 9) & ~own].mean() < 0.3:
                panels |= own
    return panels
