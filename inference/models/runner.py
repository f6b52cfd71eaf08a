"""Run a bundle. Its backbones run on either device; all before and after them is the same code."""

from typing import Protocol

import numpy as np

from inference.arrays import Floats, Picture
from inference.errors import BadBundle
from inference.models.bundle import Bundle
from inference.models.heads import FrameScores, Head
from inference.models.onnx_backbones import OnnxBackbones


class Backbones(Protocol):
    batch: int  # how many frames it is best given at once

    def __call__(self, pictures: Floats) -> Floats:
        """The members' last feature maps, side by side."""


class Classifier:
    """Safe to call from several threads. `device` is "cpu" for ONNX Runtime, or one of torch's."""

    def __init__(self, bundle: Bundle, device: str = "cpu") -> None:
        self.card, self.version = bundle.card, bundle.version
        weights, size = bundle.weights(), bundle.card.preprocessing.size_px
        self._head = Head(self.card, weights)
        self.backbones: Backbones
        if device != "cpu":
            from inference.models.torch_backbones import TorchBackbones

            self.backbones = TorchBackbones(bundle, device)
        try:
            if device == "cpu":
                self.backbones = OnnxBackbones(self.card.architecture, weights)
            trial = self.score(np.zeros((1, size, size, 1), np.uint8))
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise BadBundle(f"The weights of {self.card.name} do not fit its card.") from error
        if trial.probabilities.shape[1] != len(self.card.labels):
            raise BadBundle(f"The weights of {self.card.name} do not fit its labels.")

    def __call__(self, beams: list[Picture]) -> FrameScores:
        """Score pictures of the beam's bounding box, of any size."""
        return self.score(np.stack([self.card.preprocessing.shrink(beam) for beam in beams]))

    def score(self, shrunk: Picture) -> FrameScores:
        scores = self._head(self.backbones(self.card.preprocessing.normalise(shrunk)))
        if not np.isfinite(scores.probabilities).all():
            raise FloatingPointError(f"{self.version} gave a probability that is not a number")
        return scores
