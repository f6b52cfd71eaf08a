"""Backbones on the CPU, in ONNX Runtime."""

from pathlib import Path

import numpy as np
import onnxruntime as ort

from inference.arrays import Floats
from inference.models.card import Architecture


def graph_path(shape: Architecture) -> Path:
    variant = f"stride-{shape.stride}" if shape.stages == 7 else f"stages-{shape.stages}"
    return Path(__file__).parent / "graphs" / f"efficientnet-b0-{variant}.onnx"


class OnnxBackbones:
    batch = 4

    def __init__(self, shape: Architecture, weights: dict[str, Floats]) -> None:
        self._members = [_session(shape, weights, f"members.{at}.") for at in range(shape.members)]

    def __call__(self, pictures: Floats) -> Floats:
        # Frame by frame, a network's activations stay in the cache, which beats batching.
        features = [
            np.concatenate([member.run(None, {"pictures": one[None]})[0] for one in pictures])
            for member in self._members
        ]
        return np.concatenate(features, axis=1) if len(features) > 1 else features[0]


def _session(shape: Architecture, weights: dict[str, Floats], prefix: str) -> ort.InferenceSession:
    names = [name for name in weights if name.startswith(prefix)]
    values = [ort.OrtValue.ortvalue_from_numpy(weights[name]) for name in names]
    options = ort.SessionOptions()
    # Networks this small scale badly over threads, so callers run several frames at once.
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.add_external_initializers([name.removeprefix(prefix) for name in names], values)
    return ort.InferenceSession(str(graph_path(shape)), options, providers=["CPUExecutionProvider"])
