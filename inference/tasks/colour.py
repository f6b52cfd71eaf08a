"""Tell colour Doppler from a tinted grey map, and from an ECG or calipers drawn in colour."""

import cv2
import numpy as np

from inference.anonymise.shapes import grown, opened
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
    hsv = cv2.cvtColor(small, cv2.COLOR_RGB2HSV)
    _, saturation, value = cv2.split(hsv)
    strong = (saturation > 185) & (value > 100)
    if not strong.any():
        return 0.0
    if _is_tinted(hsv):
        strong &= _off_the_map(small, value > 0)
    # A trace is thick too where it doubles back, but that is a small part of it.
    count, marks = cv2.connectedComponents(strong.astype(np.uint8))
    thick, whole = (
        np.bincount(marks[each], minlength=count)
        for each in (opened(strong, LINE_PX, LINE_PX), strong)
    )
    return float(thick[thick > 0.5 * whole].sum() / max(cv2.countNonZero(within), 1))


def without_traces(beam: Picture) -> Picture:
    """For the models, which have never seen an ECG or calipers. The physician's clip keeps them."""
    glance = beam[::3].take(np.arange(0, beam.shape[1], 3), axis=1)
    if not _is_coloured(glance).any() or _is_tinted(cv2.cvtColor(glance, cv2.COLOR_RGB2HSV)):
        return beam
    pen = round(max(beam.shape) * LINE_PX / LONG_SIDE_PX) * 2 + 1
    coloured = _is_coloured(beam)
    lines = grown(coloured & ~opened(coloured, pen, pen), 3).astype(np.uint8)
    return cv2.inpaint(beam, lines, 2, cv2.INPAINT_TELEA)


def _is_tinted(hsv: Picture) -> bool:
    """Whether hardly any of the tissue is grey."""
    return bool(np.quantile(hsv[..., 1][hsv[..., 2] > 20], 0.2) > 40)


def _is_coloured(picture: Picture) -> Mask:
    red, green, blue = cv2.split(picture)
    most, least = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    coloured: Mask = most - least > 70
    return coloured


def _off_the_map(picture: Picture, lit: Mask) -> Mask:
    """A tinted map gives each brightness one colour, so flow is what has another."""
    shades: Picture = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) // SHADES
    usual = np.zeros((256 // SHADES, 3), np.int16)
    for shade in np.unique(shades[lit]):
        usual[shade] = np.median(picture[lit & (shades == shade)], axis=0)
    off: Mask = np.abs(picture - usual[shades]).max(2) > 50
    return off
