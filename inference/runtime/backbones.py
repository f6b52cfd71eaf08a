"""A backbone runs in three parts, and a part that several models have in common runs once.

The starters have the same first five stages, which are their trunk. Fine-tuning leaves the first
two frozen. Equal parts are recognised by a digest of their weights, so a bundle declares nothing.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from inference.arrays import Floats
from inference.errors import BadBundle
from inference.runtime.bundle import Bundle
from inference.runtime.card import Architecture

# The feature maps that pass between parts: their channels, and how much smaller than the picture.
MAPS = {"pictures": (3, 1), "quarter": (24, 4), "eighth": (40, 8), "sixteenth": (112, 16)}
EARLY, MIDDLE, LATE = "early", "middle", "late"
INPUTS = {EARLY: ("pictures",), MIDDLE: ("quarter",), LATE: ("quarter", "eighth", "sixteenth")}
OUTPUTS = {EARLY: ("quarter",), MIDDLE: ("eighth", "sixteenth"), LATE: ("features",)}
LAYERS = {
    EARLY: ("conv_stem.", "bn1.", "blocks.0.", "blocks.1."),
    MIDDLE: ("blocks.2.", "blocks.3.", "blocks.4."),
    LATE: ("",),  # all that are left
}
TRUNK_LAYERS, TRUNK_STAGES = LAYERS[EARLY] + LAYERS[MIDDLE], 5

Maps = dict[str, Any]  # of a few frames, by name, as the device holds them
Step = Callable[[Maps], Maps]  # one part with its weights, ready to run
Shared = dict[bytes, list[Maps]]  # what each part has made of one batch of pictures, by its digest
_loaded: WeakValueDictionary[bytes, Step] = WeakValueDictionary()


def variant(part: str, shape: Architecture) -> str:
    """The name of a part's layout. Only the late part differs from one architecture to another."""
    if part != LATE:
        return part
    if shape.masks:
        return "lung-map"
    return f"stride-{shape.stride}" if shape.stages == 7 else f"stages-{shape.stages}"


class Backbones(ABC):
    batch: int  # how many frames it is best given at once

    def __init__(self, bundle: Bundle, weights: dict[str, Floats], device: str) -> None:
        self._shape, self._size_px = bundle.card.architecture, bundle.card.preprocessing.size_px
        self._device = device
        try:
            self._members = [self._chain(weights, at) for at in range(self._shape.members)]
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise BadBundle(f"The weights of {bundle.card.name} do not fit its card.") from error

    def __call__(self, pictures: Floats, shared: Shared) -> Floats:
        """The members' last feature maps, side by side."""
        features = []
        for chain in self._members:
            made = None
            for key, step in chain.items():
                if key not in shared:
                    shared[key] = [maps | step(maps) for maps in made or self._split(pictures)]
                made = shared[key]
            features.append(self._join([maps["features"] for maps in made or ()])[: len(pictures)])
        return np.concatenate(features, axis=1) if len(features) > 1 else features[0]

    def _chain(self, weights: dict[str, Floats], member: int) -> dict[bytes, Step]:
        """A part's digest also covers all that comes before it."""
        prefix = f"members.{member}."
        left = {k.removeprefix(prefix): v for k, v in weights.items() if k.startswith(prefix)}
        digest, chain = hashlib.sha256(f"{self._device} {self._size_px}".encode()), {}
        for part, layers in LAYERS.items():
            own = {name: left.pop(name) for name in sorted(left) if name.startswith(layers)}
            digest.update(variant(part, self._shape).encode())
            for name, value in own.items():
                digest.update(f"{name}{value.shape}".encode() + value.tobytes())
            key = digest.digest()
            chain[key] = _loaded[key] = _loaded.get(key) or self._step(part, own)
        return chain

    @abstractmethod
    def _step(self, part: str, weights: dict[str, Floats]) -> Step: ...

    @abstractmethod
    def _split(self, pictures: Floats) -> list[Maps]:
        """Into the pieces that a step takes."""

    @abstractmethod
    def _join(self, pieces: list[Any]) -> Floats: ...
