"""Run a bundle. Its backbones run on either device; all before and after them is the same code."""

import numpy as np

from inference.arrays import Picture
from inference.errors import BadBundle
from inference.runtime.backbones import Backbones, Shared
from inference.runtime.bundle import Bundle
from inference.runtime.heads import FrameScores, Head, MapHead
from inference.runtime.onnx_backbones import OnnxBackbones


class Classifier:
    """Safe to call from several threads. `device` is "cpu" for ONNX Runtime, or one of torch's."""

    def __init__(self, bundle: Bundle, device: str = "cpu") -> None:
        self.card, self.version = bundle.card, bundle.version
        weights, size = bundle.weights(), bundle.card.preprocessing.size_px
        self._head = (MapHead if self.card.architecture.masks else Head)(self.card, weights)
        self.backbones: Backbones
        if device == "cpu":
            self.backbones = OnnxBackbones(bundle, weights, device)
        else:
            from inference.runtime.torch_backbones import TorchBackbones

            self.backbones = TorchBackbones(bundle, weights, device)
        try:
            trial = self([np.zeros((size, size), np.uint8)])
        except (KeyError, ValueError, IndexError, FloatingPointError) as error:  # from the head
            raise BadBundle(f"The weights of {self.card.name} do not fit its card.") from error
        if trial.probabilities.shape[1] != len(self.card.labels):
            raise BadBundle(f"The weights of {self.card.name} do not fit its labels.")

    def __call__(self, beams: list[Picture]) -> FrameScores:
        """Score pictures of the beam's bounding box, of any size."""
        return self.score(np.stack([self.card.preprocessing.shrink(beam) for beam in beams]), {})

    def score(self, shrunk: Picture, shared: Shared) -> FrameScores:
        """Classifiers that are given the same pictures may be given the same `shared`."""
        scores = self._head(self.backbones(self.card.preprocessing.normalise(shrunk), shared))
        if not np.isfinite(scores.probabilities).all():
            raise FloatingPointError(f"{self.version} gave a probability that is not a number")
        return scores
