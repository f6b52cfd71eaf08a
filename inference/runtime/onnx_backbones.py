"""Backbones on the CPU, in ONNX Runtime."""

from pathlib import Path

import numpy as np
import onnxruntime as ort

from inference.arrays import Floats
from inference.runtime.backbones import MAPS, OUTPUTS, Backbones, Maps, Step, variant
from inference.runtime.card import Architecture

GRAPHS = Path(__file__).parent / "graphs"


def graph_of(part: str, shape: Architecture) -> Path:
    return GRAPHS / f"{variant(part, shape)}.onnx"


class OnnxBackbones(Backbones):
    batch = 4

    def _step(self, part: str, weights: dict[str, Floats]) -> Step:
        session = _session(graph_of(part, self._shape), weights, self._size_px)
        inputs, outputs = [each.name for each in session.get_inputs()], OUTPUTS[part]

        def step(maps: Maps) -> Maps:
            made = session.run(outputs, {name: maps[name] for name in inputs})
            return dict(zip(outputs, made, strict=True))

        return step

    def _split(self, pictures: Floats) -> list[Maps]:
        """Frame by frame, a network's activations stay in the cache, which beats batching."""
        return [{"pictures": frame} for frame in pictures[:, None]]

    def _join(self, pieces: list[Floats]) -> Floats:
        return np.concatenate(pieces)


def _session(graph: Path, weights: dict[str, Floats], size_px: int) -> ort.InferenceSession:
    values = [ort.OrtValue.ortvalue_from_numpy(each) for each in weights.values()]
    options = ort.SessionOptions()
    # Networks this small scale badly over threads, so callers run several frames at once.
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    for name, (_, reduction) in MAPS.items():  # Known shapes fuse better.
        options.add_free_dimension_override_by_name(f"{name}_size", size_px // reduction)
    options.add_external_initializers(list(weights), values)
    return ort.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
