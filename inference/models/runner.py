"""Run a bundle on the CPU with ONNX Runtime."""

import os
from pathlib import Path

import numpy as np
import onnxruntime as ort

from inference.arrays import Floats, Picture
from inference.errors import BadBundle
from inference.models.bundle import Bundle
from inference.models.heads import FrameScores, Head


def graph_path(stride: int) -> Path:
    return Path(__file__).parent / "graphs" / f"efficientnet-b0-stride-{stride}.onnx"


def one_thread() -> ort.SessionOptions:
    """Networks this small scale badly over threads, so callers run several frames at once."""
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return options


class Classifier:
    """Safe to call from several threads."""

    def __init__(self, bundle: Bundle) -> None:
        self.card, self.version = bundle.card, bundle.version
        weights = bundle.weights()
        self._head = Head(self.card, weights)
        size = self.card.preprocessing.size_px
        try:
            self._members = [
                self._session(weights, f"members.{index}.")
                for index in range(self.card.architecture.members)
            ]
            trial = self.score(np.zeros((1, size, size, 1), np.uint8))
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise BadBundle(f"The weights of {self.card.name} do not fit its card.") from error
        if trial.probabilities.shape[1] != len(self.card.labels):
            raise BadBundle(f"The weights of {self.card.name} do not fit its labels.")

    def _session(self, weights: dict[str, Floats], prefix: str) -> ort.InferenceSession:
        names = [name for name in weights if name.startswith(prefix)]
        values = [ort.OrtValue.ortvalue_from_numpy(weights[name]) for name in names]
        options = one_thread()
        options.add_external_initializers([name.removeprefix(prefix) for name in names], values)
        graph = str(graph_path(self.card.architecture.stride))
        return ort.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def __call__(self, beams: list[Picture]) -> FrameScores:
        """Score pictures of the beam's bounding box, of any size."""
        return self.score(np.stack([self.card.preprocessing.shrink(beam) for beam in beams]))

    def score(self, shrunk: Picture) -> FrameScores:
        batch = self.card.preprocessing.normalise(shrunk)
        # Frame by frame, a network's activations stay in the cache, which beats batching.
        features = [
            np.concatenate([member.run(None, {"pictures": one[None]})[0] for one in batch])
            for member in self._members
        ]
        scores = self._head(np.concatenate(features, axis=1))
        if not np.isfinite(scores.probabilities).all():
            raise FloatingPointError(f"{self.version} gave a probability that is not a number")
        return scores


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
