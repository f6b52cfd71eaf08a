"""From one frame's masks to the little that is kept of them."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from inference.arrays import Floats, Integers, Mask, runs
from inference.runtime.signs import MASKS
from inference.tasks.lung_map.rays import DEPTHS, RAYS, Rays

# The masks that are outlined as they lie, by their names in the outlines file.
REGIONS = {
    "effusion": "effusion",
    "consolidation": "consolidation",
    "rib_shadows": "rib_shadow",
    "organ": "organ",
}
HALF = 0.5
THIN_LINE_FROM = 0.35  # A band two pixels thick loses height when it moves.
FAINTEST = 0.25  # at which a finding is still outlined
FINE = 3  # Masks are enlarged this many times before they are cut.
SMALLEST_PX = 5  # of a mask's
WIDEST_GAP, SHORTEST_LINE, LARGEST_STEP = 2, 5, 4  # in rays and depths
_DEPTH = np.arange(DEPTHS, dtype=np.float32)[:, None]
_ABOUT_PEAK = np.arange(-3, 4)[:, None]


@dataclass(frozen=True)
class Trace:
    pleura: Floats  # for each ray, its depth; NaN where it is not seen
    b_lines: Floats  # for each ray, how surely one rises from the pleural line
    regions: dict[str, list[Integers]]  # closed polylines, in the clip's pixels
    fluid: tuple[int, int, int]  # where it is deepest: the ray, the first depth and how many

    @property
    def visible(self) -> Mask:
        seen: Mask = ~np.isnan(self.pleura)
        return seen


NOTHING = Trace(np.full(RAYS, np.nan), np.zeros(RAYS), {name: [] for name in REGIONS}, (0, 0, 0))


def trace(masks: Floats, rays: Rays) -> Trace:
    """`masks` are probabilities, in the model's order."""
    mask = dict(zip(MASKS, masks * rays.beam, strict=True))
    levels = dict.fromkeys(MASKS, HALF) | {
        name: float(np.clip(0.6 * mask[name].max(), FAINTEST, HALF))
        for name in ("effusion", "consolidation")
    }
    pleura = _pleural_line(rays.along(mask["pleural_line"]) * rays.inside)
    regions = {key: _contours(mask[name], levels[name], rays) for key, name in REGIONS.items()}
    fluid = NOTHING.fluid
    if regions["effusion"]:
        fluid = _deepest((rays.along(mask["effusion"]) >= levels["effusion"]) & rays.inside)
    b_lines = _b_lines(rays.along(mask["b_lines"]), pleura, rays)
    return Trace(pleura.astype(np.float16), b_lines.astype(np.float16), regions, fluid)


def _pleural_line(band: Floats) -> Floats:
    near = band.argmax(0) + _ABOUT_PEAK
    near_peak = band[near % DEPTHS, np.arange(RAYS)] * (near % DEPTHS == near)
    depths = (near_peak * near.astype(np.float32)).sum(0) / (near_peak.sum(0) + 1e-6)
    seen = np.flatnonzero(near_peak.max(0) >= THIN_LINE_FROM)
    breaks = (np.diff(seen) > WIDEST_GAP + 1) | (np.abs(np.diff(depths[seen])) > LARGEST_STEP)
    line = np.full(RAYS, np.nan)
    for part in np.split(seen, np.flatnonzero(breaks) + 1):
        if len(part) >= SHORTEST_LINE:
            whole = np.arange(part[0], part[-1] + 1)
            filled = np.interp(whole, part, depths[part])[None]
            line[whole] = cv2.blur(filled, (5, 1), borderType=cv2.BORDER_REPLICATE)[0]
    return line


def _b_lines(mask: Floats, pleura: Floats, rays: Rays) -> Floats:
    """Each ray's mean over the upper half of the lung, since B-lines fade and spread further down."""
    under = (pleura + 2 <= _DEPTH) & ((pleura + rays.ends) / 2 + 2 >= _DEPTH) & rays.inside
    means: Floats = (mask * under).sum(0) / np.maximum(under.sum(0), 1)
    return means


def _contours(mask: Floats, level: float, rays: Rays) -> list[Integers]:
    if mask.max() < level:
        return []
    fine = cv2.resize(cv2.GaussianBlur(mask, (3, 3), 0.7), None, fx=FINE, fy=FINE)
    inside = (fine >= level).astype(np.uint8)
    polylines: list[Integers] = []
    for contour in cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if cv2.contourArea(contour) >= SMALLEST_PX * FINE**2:
            corners = cv2.approxPolyDP(contour, 0.9, closed=True)[:, 0]
            shares = (np.vstack([corners, corners[:1]]) + 0.5) / len(fine)
            polylines.append(rays.pixels_of_shares(shares).round().astype(np.int16))
    return polylines


def _deepest(fluid: Mask) -> tuple[int, int, int]:
    """The longest unbroken stretch along a ray."""
    total = fluid.cumsum(0)
    lengths = total - np.maximum.accumulate(total * ~fluid, 0)
    last, ray = np.unravel_index(lengths.argmax(), lengths.shape)
    return int(ray), int(last + 1 - lengths[last, ray]), int(lengths[last, ray])


def pleural_lines(frame: Trace, rays: Rays) -> list[Floats]:
    """One open polyline for each rib space."""
    pleura, lines = frame.pleura.astype(float), []
    for first, last in runs(frame.visible):
        at = _every_few(first, last)
        lines.append(rays.pixels(pleura[at], at))
    return lines


def b_line_wedges(frame: Trace, level: float, rays: Rays) -> list[Floats]:
    """Each runs along the pleural line, down a ray to the beam's end, and back up another."""
    pleura, wedges = frame.pleura.astype(float), []
    for first, last in runs(frame.b_lines >= level):
        at = _every_few(first, last)
        edges = np.concatenate([[first - 0.5], at[1:-1], [last + 0.5]])
        depths = np.concatenate([pleura[at], rays.ends[at][::-1], pleura[at][:1]])
        wedges.append(rays.pixels(depths, np.concatenate([edges, edges[::-1], edges[:1]])))
    return wedges


@cache
def _every_few(first: int, last: int) -> Integers:
    """Both ends, and every fourth ray or so between them."""
    return np.linspace(first, last, 2 + (last - first) // 4).round().astype(int)
