"""Which way up a beam is, and whether it is one at all or a photograph of a screen.

A very small network judges both. It has seen only the simulator.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load_file

from inference.anonymise.shapes import grown
from inference.arrays import Floats, Picture
from inference.runtime.heads import softmax

WEIGHTS = Path(__file__).with_name("framing.safetensors")
SIZE_PX = 96
CHANNELS = (1, 12, 24, 32, 32, 32)  # Each layer is 3 by 3, and halves the picture.
DETAIL_WEIGHT = 5  # in log odds, beside the network's


@dataclass(frozen=True)
class Framing:
    turns: Floats  # the chances that 0 to 3 quarter turns anticlockwise bring the probe to the top
    photograph: float  # the chance that this is a whole screen seen by a camera, and no mere beam


def prepared(beam: Picture) -> Floats:
    """A grey picture of the beam's bounding box as the network wants it, whatever the gain."""
    small = cv2.resize(beam, (SIZE_PX, SIZE_PX), interpolation=cv2.INTER_AREA)
    levels: Floats = np.sqrt(small / max(np.percentile(small, 99.5), 16)) * 2 - 1
    return levels.astype(np.float32)


def judge_framing(beams: Sequence[Picture]) -> Framing:
    """Each picture is shown all four ways, so turning the input only shifts the answer along."""
    beams = [_without_traces(beam) for beam in beams]
    pictures = np.stack([prepared(beam) for beam in beams])
    logits = [_logits(np.rot90(pictures, turns, (1, 2))).mean(0) for turns in range(4)]
    votes = np.mean([np.roll(each[:4], turns) for turns, each in enumerate(logits)], axis=0)
    heights = [[_height_of_detail(np.rot90(beam, turns)) for beam in beams] for turns in range(4)]
    votes += DETAIL_WEIGHT * np.mean(heights, axis=1)
    return Framing(softmax(votes), float(0.5 + 0.5 * np.tanh(np.mean(logits, axis=0)[4] / 2)))


def _without_traces(beam: Picture) -> Picture:
    """Thin, bright lines such as an ECG would make a beam look like a whole screen."""
    pen = max(beam.shape) // 100 * 2 + 3
    worn = cv2.morphologyEx(beam, cv2.MORPH_OPEN, np.ones((pen, pen), np.uint8))
    return np.where(grown(beam - worn > 90, 3), worn, beam)


def _height_of_detail(beam: Picture) -> float:
    """From -1 to 1, at the top. Fine layers lie near the probe, whatever the beam's shape."""
    small = cv2.resize(beam, (SIZE_PX, SIZE_PX), interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = np.abs(cv2.Sobel(small, -1, 0, 2)[2:-2]).sum(1) + 1
    return float(np.average(np.linspace(1, -1, len(detail)), weights=detail))


def _logits(pictures: Floats) -> Floats:
    weights, maps = _weights(), pictures[..., None]
    for layer in range(len(CHANNELS) - 1):
        padded = np.pad(maps, ((0, 0), (1, 1), (1, 1), (0, 0)))
        windows = sliding_window_view(padded, (3, 3), axis=(1, 2))[:, ::2, ::2]
        maps = np.tensordot(windows, weights[f"{layer}.weight"], ((3, 4, 5), (1, 2, 3)))
        maps = np.maximum(maps + weights[f"{layer}.bias"], 0)
    flat = maps.transpose(0, 3, 1, 2).reshape(len(maps), -1)
    logits: Floats = flat @ weights["head.weight"].T + weights["head.bias"]
    return logits


@cache
def _weights() -> dict[str, Floats]:
    return {name: values.astype(np.float32) for name, values in load_file(WEIGHTS).items()}
