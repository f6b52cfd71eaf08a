"""Tell colour Doppler from a tinted grey map, and from an ECG or calipers drawn in colour."""

import cv2
import numpy as np

from inference.anonymise.shapes import opened
from inference.arrays import Mask, Picture

LONG_SIDE_PX = 176
LINE_PX = 3  # at that size; a trace is thinner, and flow is thicker
SHADES = 16


def flow_share(beam: Picture, inside: Mask) -> float:
    """The share of the beam that lies under patches of strong colour, other than its own tint."""
    zoom = LONG_SIDE_PX / max(inside.shape)
    size = max(round(inside.shape[1] * zoom), 1), max(round(inside.shape[0] * zoom), 1)
    small, within = (
        cv2.resize(each, size, interpolation=cv2.INTER_NEAREST) for each in (beam, inside)
    )
    _, saturation, value = cv2.split(cv2.cvtColor(small, cv2.COLOR_RGB2HSV))
    strong = (saturation > 185) & (value > 100)
    if not strong.any():
        return 0.0
    if np.quantile(saturation[value > 40], 0.2) > 40:  # Hardly any of the tissue is grey.
        strong &= _off_the_map(small, value > 0)
    return float(opened(strong, LINE_PX, LINE_PX).sum() / max(cv2.countNonZero(within), 1))


def _off_the_map(picture: Picture, lit: Mask) -> Mask:
    """A tinted map gives each brightness one colour, so flow is what has another."""
    shades = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) // SHADES
    usual = np.zeros((256 // SHADES, 3), np.int16)
    for shade in np.unique(shades[lit]):
        usual[shade] = np.median(picture[lit & (shades == shade)], axis=0)
    off: Mask = np.abs(picture - usual[shades]).max(2) > 50
    return off
