"""Backbones on the CPU, in ONNX Runtime.

Each is two graphs. Training leaves the early stages frozen, so networks often have the same ones,
and those are then run once.
"""

import hashlib
from pathlib import Path

import numpy as np
import onnxruntime as ort

from inference.arrays import Floats
from inference.errors import BadBundle
from inference.runtime.bundle import Bundle
from inference.runtime.card import Architecture

GRAPHS = Path(__file__).parent / "graphs"
EARLY_GRAPH, EARLY_STAGES = GRAPHS / "efficientnet-b0-early.onnx", 2
EARLY_LAYERS = ("conv_stem.", "bn1.", *(f"blocks.{stage}." for stage in range(EARLY_STAGES)))
# What early stages have made of one batch of pictures, by the digest of their weights.
Shared = dict[bytes, list[Floats]]


def late_graph(shape: Architecture) -> Path:
    if shape.masks:
        return GRAPHS / "lung-map.onnx"
    variant = f"stride-{shape.stride}" if shape.stages == 7 else f"stages-{shape.stages}"
    return GRAPHS / f"efficientnet-b0-{variant}.onnx"


class OnnxBackbones:
    batch = 4

    def __init__(self, bundle: Bundle, weights: dict[str, Floats]) -> None:
        shape, size = bundle.card.architecture, bundle.card.preprocessing.size_px
        self._early: dict[bytes, ort.InferenceSession] = {}
        self._members: list[tuple[bytes, ort.InferenceSession]] = []
        for prefix in (f"members.{at}." for at in range(shape.members)):
            own = {k.removeprefix(prefix): v for k, v in weights.items() if k.startswith(prefix)}
            early = {name: own.pop(name) for name in sorted(own) if name.startswith(EARLY_LAYERS)}
            key = hashlib.sha256(b"".join(each.tobytes() for each in early.values())).digest()
            try:
                if key not in self._early:
                    self._early[key] = _session(EARLY_GRAPH, early, size)
                self._members.append((key, _session(late_graph(shape), own, size // 4)))
            except Exception as error:  # ONNX Runtime's errors share no base class.
                raise BadBundle(
                    f"The weights of {bundle.card.name} do not fit its card."
                ) from error

    def __call__(self, pictures: Floats, shared: Shared) -> Floats:
        for key in self._early.keys() - shared.keys():
            shared[key] = _each(self._early[key], list(pictures[:, None]))
        features = [np.concatenate(_each(late, shared[key])) for key, late in self._members]
        return np.concatenate(features, axis=1) if len(features) > 1 else features[0]


def _each(session: ort.InferenceSession, frames: list[Floats]) -> list[Floats]:
    """Frame by frame, a network's activations stay in the cache, which beats batching."""
    return [session.run(None, {"inputs": frame})[0] for frame in frames]


def _session(graph: Path, weights: dict[str, Floats], size_px: int) -> ort.InferenceSession:
    values = [ort.OrtValue.ortvalue_from_numpy(each) for each in weights.values()]
    options = ort.SessionOptions()
    # Networks this small scale badly over threads, so callers run several frames at once.
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.add_free_dimension_override_by_name("size", size_px)  # Known shapes fuse better.
    options.add_external_initializers(list(weights), values)
    return ort.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
