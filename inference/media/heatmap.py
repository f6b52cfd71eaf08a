"""Laying a heatmap over a picture."""

import cv2
import numpy as np

from inference.arrays import Floats, Mask, Picture

OPACITY = 0.6


def with_heatmap(
    beam: Picture, heatmap: Floats, strength: float, inside: Mask | None = None
) -> Picture:
    """Each cell lies on its own part of the beam's box. Maps are relative, hence `strength`."""
    heat = cv2.resize(heatmap.astype(np.float32), beam.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    colours = cv2.applyColorMap((heat * 255).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
    alpha = heat * np.float32(OPACITY * strength) * (True if inside is None else inside > 0)
    return cv2.blendLinear(np.ascontiguousarray(colours), beam, alpha, 1 - alpha)
