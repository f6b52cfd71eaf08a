"""Boxes and outlines, in pixels of the upright source picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from inference.arrays import Floats, Mask


@dataclass(frozen=True)
class Box:
    left: int
    top: int
    right: int  # one past the last column
    bottom: int

    @classmethod
    def around(cls, points: Floats) -> "Box":
        low, high = np.floor(points.min(0)), np.ceil(points.max(0))
        return cls(int(low[0]), int(low[1]), int(high[0]), int(high[1]))

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def corners(self) -> Floats:
        xs, ys = (self.left, self.right), (self.top, self.bottom)
        return np.array([(xs[0], ys[0]), (xs[1], ys[0]), (xs[1], ys[1]), (xs[0], ys[1])], float)

    @property
    def slices(self) -> tuple[slice, slice]:
        return np.s_[max(self.top, 0) : max(self.bottom, 0), max(self.left, 0) : max(self.right, 0)]

    def grown(self, across: int, down: int) -> "Box":
        return Box(self.left - across, self.top - down, self.right + across, self.bottom + down)

    def moved(self, across: int, down: int) -> "Box":
        return Box(self.left + across, self.top + down, self.right + across, self.bottom + down)

    def holds(self, other: "Box") -> bool:
        """Near enough: to within the other's height sideways, and its middle row."""
        across = self.left <= other.left + other.height and other.right - other.height <= self.right
        return across and self.top < (other.top + other.bottom) / 2 < self.bottom

    def contains(self, other: "Box") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom

    def within(self, width: int, height: int) -> "Box":
        left, right = (min(max(x, 0), width) for x in (self.left, self.right))
        top, bottom = (min(max(y, 0), height) for y in (self.top, self.bottom))
        return Box(left, top, right, bottom)

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


@dataclass(frozen=True)
class Cover:
    """A box to hide, from one frame to another, or throughout."""

    box: Box
    first: int = 0
    last: int | None = None

    def applies_to(self, frame: int) -> bool:
        return self.first <= frame and (self.last is None or frame <= self.last)


def outline_mask(outline: Floats, width: int, height: int) -> Mask:
    mask = np.zeros((height, width), np.uint8)
    # An outline runs along pixels' edges, and OpenCV counts from their centres.
    cv2.fillPoly(mask, [np.round((outline - 0.5) * 16).astype(np.int32)], (255,), shift=4)
    return mask


def opened(mask: Mask, height: int, width: int) -> Mask:
    """Without whatever is thinner than that."""
    kernel = np.ones((height, width), np.uint8)
    return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, kernel) > 0


def grown(mask: Mask, size: int) -> Mask:
    return cv2.dilate(mask.astype(np.uint8), np.ones((size, size), np.uint8)) > 0
