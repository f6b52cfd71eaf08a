"""Names for the array types that the library passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs promise no element type, so these say what is meant rather than enforce it.
Picture = NDArray[Any]  # uint8: (height, width) grey or (height, width, 3) RGB
Mask = NDArray[Any]  # bool or uint8: (height, width), non-zero inside
Floats = NDArray[Any]
Integers = NDArray[np.integer[Any]]


def runs(chosen: Mask) -> list[tuple[int, int]]:
    """The first and last frame of each unbroken run."""
    padded = np.concatenate([[False], chosen, [False]])
    (edges,) = (padded[1:] != padded[:-1]).nonzero()
    return [(start, end - 1) for start, end in edges.reshape(-1, 2).tolist()]
