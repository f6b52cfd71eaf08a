"""A probe's geometry, in units of the scan depth, and scan conversion to a picture."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from inference.arrays import Floats, Mask
from inference.simulator.dice import DEPTH, DEPTHS, RAY, RAYS, Dice

PROBES = ("convex", "phased", "linear")
FLAT_RADIUS = 200.0  # A linear array is a convex one whose centre is very far away.


@dataclass(frozen=True)
class Probe:
    kind: str
    radius: float  # from the fan's apex to the skin
    half_angle: float
    # The part of the fan that the picture shows, as shares cut from left, top, right and bottom.
    crop: tuple[float, float, float, float] = (0, 0, 0, 0)

    @classmethod
    def roll(cls, dice: Dice, kind: str, *, cropped: bool) -> "Probe":
        if kind == "linear":
            radius, half_angle = FLAT_RADIUS, dice(0.25, 0.65) / FLAT_RADIUS
        elif kind == "phased":
            radius, half_angle = dice(0.01, 0.2), dice(0.45, 0.78)
        else:
            radius, half_angle = dice(0.2, 0.7), dice(0.38, 0.64)
        if not cropped:
            return cls(kind, radius, half_angle)
        side, shift = dice(0.06, 0.27) * (kind != "linear"), dice(-0.04, 0.04)
        top, bottom = max(dice(-0.05, 0.1), 0), dice(-0.08, 0.25)
        if dice.chance(0.1):  # Zoomed in.
            side, top, bottom = side + 0.08, top + 0.03, dice(0.25, 0.45)
        return cls(kind, radius, half_angle, (side + shift, top, side - shift, bottom))

    @cached_property
    def mirrored(self) -> "Probe":
        left, top, right, bottom = self.crop
        return replace(self, crop=(right, top, left, bottom))

    @cached_property
    def places(self) -> tuple[Floats, Floats]:
        """Where each (depth, ray) sample lies in the body: across, and down from the skin."""
        reach, angle = self.radius + DEPTH, RAY * self.half_angle
        return reach * np.sin(angle), reach * np.cos(angle) - self.radius

    @cached_property
    def window(self) -> tuple[float, float, float, float]:
        """The picture's left, top, width and height in the body."""
        width = 2 * (self.radius + 1) * float(np.sin(self.half_angle))
        top = self.radius * (float(np.cos(self.half_angle)) - 1)
        height = 1 - top
        left_cut, top_cut, right_cut, bottom_cut = self.crop
        return (
            width * (left_cut - 0.5),
            top + height * top_cut,
            width * (1 - left_cut - right_cut),
            height * (1 - top_cut - bottom_cut),
        )

    def shows(self, depth: Floats) -> Mask:
        """For each ray, whether the point at that depth is in the picture."""
        left, top, width, _ = self.window
        reach, angle = self.radius + depth, RAY * self.half_angle
        across, down = reach * np.sin(angle), reach * np.cos(angle) - self.radius
        return (across >= left) & (across <= left + width) & (down >= top)


class ScanConverter:
    """Draws (depth, ray) samples as a picture of the given size."""

    def __init__(self, probe: Probe, width_px: int, height_px: int) -> None:
        left, top, width, height = probe.window
        across = (left + width * (np.arange(width_px) + 0.5) / width_px)[None]
        down = (top + height * (np.arange(height_px) + 0.5) / height_px + probe.radius)[:, None]
        ray = np.arctan2(across, down) / probe.half_angle
        depth = np.hypot(across, down) - probe.radius
        self.beam: Mask = (np.abs(ray) <= 1) & (depth >= 0) & (depth <= 1)
        self._columns = ((ray + 1) * (RAYS - 1) / 2).astype(np.float32)
        self._rows = (depth * (DEPTHS - 1)).astype(np.float32)

    def __call__(self, samples: Floats) -> Floats:
        picture = cv2.remap(
            samples.astype(np.float32),
            self._columns,
            self._rows,
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return picture * self.beam

    def masks(self, samples: Mask) -> Mask:
        """Draws a stack of masks."""
        blank = np.zeros_like(self.beam)
        return np.stack([self(each) > 0.5 if each.any() else blank for each in samples])
