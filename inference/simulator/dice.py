"""Random draws and the soft shapes that scenes are built from."""

from collections.abc import Mapping
from typing import TypeVar

import cv2
import numpy as np

from inference.arrays import Floats

T = TypeVar("T")
DEPTHS, RAYS = 192, 128
DEPTH = np.linspace(0, 1, DEPTHS, dtype=np.float32)[:, None]  # 0 at the skin
RAY = np.linspace(-1, 1, RAYS, dtype=np.float32)[None]


class Dice:
    """A scene rolls the same dice for each of its frames, so no draw may depend on the time."""

    def __init__(self, *seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def __call__(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def log(self, low: float, high: float) -> float:
        return float(low * (high / low) ** self.rng.random())

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def count(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def weighted(self, odds: Mapping[T, float]) -> T:
        """One of the keys, whose chances add up to 1."""
        return list(odds)[self.rng.choice(len(odds), p=list(odds.values()))]

    def field(self, rows: float, columns: float) -> Floats:
        """Smooth noise over (depth, ray), with about that many cells each way."""
        cells = self.rng.standard_normal((max(int(rows), 1), max(int(columns), 1)), np.float32)
        return cv2.resize(cells, (RAYS, DEPTHS), interpolation=cv2.INTER_CUBIC)

    def line(self, cells: float) -> Floats:
        """Smooth noise along the rays."""
        values = self.rng.standard_normal((1, max(int(cells), 1)), np.float32)
        return cv2.resize(values, (RAYS, 1), interpolation=cv2.INTER_CUBIC)


def edge(x: Floats) -> Floats:
    """A soft step from 0 to 1 at zero."""
    return 0.5 + 0.5 * np.tanh(x)


def ridge(x: Floats, width: float | Floats, power: float = 2) -> Floats:
    """1 at zero, falling away over `width`; higher powers have squarer shoulders."""
    return np.exp(-(np.minimum(np.abs(x / width), 40 ** (1 / power)) ** power))


def warp(texture: Floats, rows: Floats, columns: Floats) -> Floats:
    """Look a texture up at depths of 0 to 1 and rays of -1 to 1, mirrored past its edges."""
    y, x = np.broadcast_arrays(rows * (DEPTHS - 1), (columns + 1) * (RAYS - 1) / 2)
    return cv2.remap(
        texture.astype(np.float32),
        np.ascontiguousarray(x, np.float32),
        np.ascontiguousarray(y, np.float32),
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REFLECT,
    )
