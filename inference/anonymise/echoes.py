"""Tell a screen's ultrasound echoes from its lettering, and the main picture from any other."""

from dataclasses import dataclass

import cv2
import numpy as np

from inference.anonymise.backdrop import find_backdrop
from inference.anonymise.shapes import Box, grown, opened
from inference.anonymise.survey import Survey, resized
from inference.arrays import Mask, Picture

LONG_SIDE_PX = 720


@dataclass(frozen=True)
class Echoes:
    scale: float  # of these maps to the source
    contrast: Picture  # each pixel's distance from the backdrop's level
    beam: Mask  # the echoes of the main picture
    ever_lit: Mask  # with those joined to them that show only now and then
    others: Mask  # echoes that belong to another picture

    @property
    def marks(self) -> Mask:
        return self.contrast > 20

    @property
    def is_cropped(self) -> bool:
        """Whether the picture has been cut down to the beam already."""
        y, x = np.nonzero(self.beam)
        height, width = self.beam.shape
        is_wide = np.ptp(x) > 0.5 * width or 0.75 < width / height < 1.3
        return bool(y.min() < 0.06 * height and np.ptp(y) > 0.2 * height and is_wide)


@dataclass(frozen=True)
class _Patch:
    mask: Mask
    box: Box
    area: int
    moving: float
    is_graphic: bool

    def has_ruled_top(self) -> bool:
        return bool(self.mask[self.box.top + 3, self.box.left : self.box.right].mean() > 0.9)


def find_echoes(survey: Survey) -> Echoes | None:
    shrink = min(LONG_SIDE_PX / max(survey.steady.shape), 1)
    grey = resized(survey.steady, shrink)
    moving = opened(resized(survey.moving.astype(np.uint8), shrink), 3, 3)
    reach = max(round(0.007 * max(grey.shape)), 2) * 2 + 1  # wider than a pen stroke
    smooth = cv2.medianBlur(grey, reach)
    plain, ground = find_backdrop(grey, smooth, moving, reach)
    # Echoes that come and go in the dark count too, less the flicker that codecs spread round them.
    restless = opened(moving, reach, reach)
    plain &= grown(~restless, 13)

    def patches(mask: Mask) -> list[_Patch]:
        return _patches(mask, grey, smooth, moving)

    if not (found := patches(opened(~plain, reach, reach))):
        return None
    main = max(found, key=lambda p: p.area * (0.15 + p.moving) * (0.1 if p.is_graphic else 1))
    if (around := grown(main.mask, 9) & plain).any():
        ground = int(np.median(smooth[around]))
    contrast = np.abs(grey.astype(np.int16) - ground).astype(np.uint8)

    beam, others = main.mask.copy(), np.zeros_like(main.mask)
    for patch in found:
        if patch is main or patch.is_graphic:
            continue
        if _is_part_of(patch, main):
            beam |= patch.mask
        elif patch.box.width > min(0.12 * grey.shape[1], patch.box.height / 2):  # no grey bar
            others |= patch.mask
    for strip in patches(opened(contrast > 3, 3, 5 * reach)):
        # A skin line over fluid may be too thin to count above, but is just as wide as the beam.
        mismatch = max(abs(strip.box.left - main.box.left), abs(strip.box.right - main.box.right))
        if mismatch < 0.03 * main.box.width and main.box.width < 0.9 * grey.shape[1]:
            beam[: main.box.top] |= strip.mask[: main.box.top]
    for trace in patches(contrast > 12):
        # A Doppler trace is thin and broken, but far taller than an ECG.
        is_large = trace.box.width > 0.5 * grey.shape[1] and trace.box.height > 0.12 * len(grey)
        if is_large and trace.box.top > main.box.bottom:
            others |= opened(trace.mask, 3, 3)

    peak = cv2.medianBlur(resized(survey.peak, shrink), reach)
    flashes = opened(cv2.subtract(peak, smooth) > 5, reach, reach)
    _, labels = cv2.connectedComponents((flashes | beam).astype(np.uint8))
    ever_lit = np.isin(labels, np.unique(labels[beam]))
    others |= restless & ~grown(beam, 17)  # A codec's block flickers with the echoes beside it.
    return Echoes(shrink * survey.scale, contrast, beam, ever_lit, others)


def _is_part_of(patch: _Patch, main: _Patch) -> bool:
    """Fluid can part the near field from the rest, but it leaves no ruled edge, as M-mode has."""
    if patch.moving < 0.15 * main.moving:
        return False
    if main.box.left < (patch.box.left + patch.box.right) / 2 < main.box.right:
        lower = max(patch, main, key=lambda each: each.box.top)
        return not (patch.area > 0.04 * main.area and lower.has_ruled_top())
    return patch.moving > 0.5 and patch.area < 0.2 * main.area and main.box.top == 0


def _patches(mask: Mask, grey: Picture, smooth: Picture, moving: Mask) -> list[_Patch]:
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    sharp = cv2.absdiff(grey, smooth) > 50
    patches = []
    for label in range(1, count):
        left, top, width, height, area = boxes[label].tolist()
        if area > 0.001 * mask.size and height > 3:
            own, box = labels == label, Box(left, top, left + width, top + height)
            is_icon = area < 0.006 * mask.size and np.median(smooth[own]) > 130
            is_bar = width > 0.9 * mask.shape[1] and height < 0.1 * len(mask)
            is_graphic = bool(sharp[own].mean() > 0.13 or is_icon or is_bar)
            patches.append(_Patch(own, box, area, moving[own].mean(), is_graphic))
    return patches
