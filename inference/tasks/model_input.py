"""What a model is shown of a frame: the same in serving, training and evaluation."""

import numpy as np

from inference.anonymise.geometry import Geometry
from inference.arrays import Picture
from inference.tasks.colour import without_traces


def model_input(pixels: Picture, geometry: Geometry) -> Picture:
    """The beam alone, without an ECG or calipers, and with its probe at the top."""
    return np.rot90(without_traces(geometry.beam_of(pixels)), geometry.turns)
