"""The rays of a beam, along which sound travels and B-lines run."""

import cv2
import numpy as np

from inference.anonymise.geometry import Geometry
from inference.arrays import Floats, Mask, Picture

RAYS, DEPTHS = 96, 96
FAR_AWAY = 1e3  # A linear probe's apex, in beam heights.
APEX_HEIGHTS = np.array([FAR_AWAY, 4, 2, 1.3, 0.9, 0.6, 0.4, 0.25])  # above the beam, likewise
SHORTEST_SIDE = 0.1  # of the beam's height


class Rays:
    """Between the model's square masks, a grid of (depth, ray), and the clip's pixels."""

    def __init__(self, geometry: Geometry, mask_px: int, streaks: Floats | None = None) -> None:
        """`streaks` are masks of what runs along rays, for a beam whose sides do not tell."""
        box, self._turns = geometry.box, geometry.turns
        self._origin, self._extent = np.array([box.left, box.top]), [box.width, box.height]
        self._last_pixel = np.array(geometry.size) - 1
        self._upright = np.array(self._extent[:: -1 if self._turns % 2 else 1], float)
        shares = _turned((geometry.outline - self._origin) / self._extent, self._turns)
        outline = shares * self._upright
        apex = _apex(outline, self._upright)
        self._apex = _apex_of_streaks(streaks, self._upright) if apex is None else apex
        # A long, flat edge may come nearer to the apex than its ends do.
        ends = np.roll(outline, -1, 0)
        across, down = (np.linspace(outline, ends, 16).reshape(-1, 2) - self._apex).T
        angles, reaches = np.arctan2(across, down), np.hypot(across, down)
        self._angles = angles.min(), np.ptp(angles) / RAYS
        self._reaches = reaches.min(), np.ptp(reaches) / DEPTHS

        grid = self.shares(np.arange(DEPTHS)[:, None], np.arange(RAYS)[None])
        self._samples = (grid * mask_px - 0.5).astype(np.float32)
        inside = np.rot90(geometry.inside, self._turns)
        self.beam: Mask = cv2.resize(inside, (mask_px, mask_px), interpolation=cv2.INTER_AREA) > 0
        self.inside: Mask = self.along(self.beam.astype(np.float32), cv2.BORDER_CONSTANT) > 0.5
        # For each ray, the last depth that the picture shows.
        self.ends = DEPTHS - 1 - self.inside[::-1].argmax(0)

    def along(self, mask: Picture, border: int = cv2.BORDER_REPLICATE) -> Floats:
        """One of the model's masks, as (depth, ray)."""
        return cv2.remap(mask, self._samples, None, cv2.INTER_LINEAR, borderMode=border)

    @property
    def step_px(self) -> float:
        """From one depth to the next."""
        return float(self._reaches[1])

    def pixels(self, depths: Floats, rays: Floats) -> Floats:
        return self.pixels_of_shares(self.shares(depths, rays))

    def pixels_of_shares(self, shares: Floats) -> Floats:
        """From shares of the width and height of the beam's box, with its probe at the top."""
        points = _turned(shares.clip(0, 1), -self._turns) * self._extent + self._origin
        pixels: Floats = (points - 0.5).clip(0, self._last_pixel)
        return pixels

    def shares(self, depths: Floats, rays: Floats) -> Floats:
        """Of the width and height of the beam's box, with its probe at the top."""
        angle = self._angles[0] + (rays + 0.5) * self._angles[1]
        reach = self._reaches[0] + (depths + 0.5) * self._reaches[1]
        points = np.stack([reach * np.sin(angle), reach * np.cos(angle)], -1)
        shares: Floats = (points + self._apex) / self._upright
        return shares


def _turned(shares: Floats, turns: int) -> Floats:
    """Points of a unit square, after as many quarter turns anticlockwise."""
    for _ in range(turns % 4):
        shares = np.stack([shares[..., 1], 1 - shares[..., 0]], -1)
    return shares


def _apex(outline: Floats, size: Floats) -> Floats | None:
    """Where the beam's two sides meet. If only one shows, the other is taken to mirror it."""
    middle, ends = size[0] / 2, np.roll(outline, -1, 0)
    falls = (ends[:, 1] > outline[:, 1])[:, None]
    tops = np.where(falls, outline, ends)
    across, down = (np.where(falls, ends, outline) - tops).T
    sides = {}
    for side in (-1, 1):
        # Only a side runs outwards as it goes down. The arcs run inwards, and cuts are square.
        outwards = side * across
        is_side = (outwards > 0.02 * down) & (outwards < 2.5 * down)
        is_side &= (side * (tops[:, 0] + across - middle) > 0) & (down > SHORTEST_SIDE * size[1])
        if is_side.any():
            longest = np.where(is_side, down, 0).argmax()
            slope = across[longest] / down[longest]
            sides[side] = slope, tops[longest, 0] - slope * tops[longest, 1]  # x = slope * y + that
    if not sides:
        return None
    slope, start = sides.popitem()[1]
    other_slope, other_start = sides.popitem()[1] if sides else (-slope, size[0] - start)
    y = (other_start - start) / (slope - other_slope)
    return np.array([slope * y + start, min(y, 0)])


def _apex_of_streaks(streaks: Floats | None, size: Floats) -> Floats:
    """A rectangle may be cut from a fan. Its rays are those along which the streaks change least."""
    best = 0
    if streaks is not None:
        y, x = (np.indices(streaks.shape[1:]) + 0.5) / streaks.shape[-1]
        aspect, (down, across) = size[0] / size[1], np.gradient(streaks, axis=(1, 2))
        angles = np.arctan2((x - 0.5) * aspect, y + APEX_HEIGHTS[:, None, None, None])
        changes = np.abs(across / aspect * np.sin(angles) + down * np.cos(angles))
        best = int(changes.sum((1, 2, 3)).argmin())
    return np.array([size[0] / 2, -APEX_HEIGHTS[best] * size[1]])
