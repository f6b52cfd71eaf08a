"""Random changes to a training frame, and the same movement to its map of B-lines."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from inference.arrays import Floats, Picture
from inference.training.recipes import Augmentation


def augment(
    picture: Picture, focus: Picture, limits: Augmentation, rng: np.random.Generator
) -> tuple[Picture, Picture]:
    def within(limit: float) -> float:
        return rng.uniform(-limit, limit)

    turn, zoom = np.radians(within(limits.rotation_degrees)), 1 + within(limits.zoom)
    mirror = -1 if limits.flip and rng.random() < 0.5 else 1
    rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    linear = zoom * rotation @ np.array([[mirror, within(limits.shear)], [0, 1]])
    shift = np.array([0, within(limits.vertical_shift)])

    levels = (np.arange(256) / 255) ** np.exp(within(limits.gamma))
    mean = picture.mean() / 255
    levels = (levels - mean) * (1 + within(limits.contrast)) + mean
    levels = np.clip(levels * (1 + within(limits.brightness)) * 255, 0, 255).round()
    toned = levels.astype(np.uint8)[picture]
    return _moved(toned, linear, shift), _moved(focus, linear, shift)


def _moved(picture: Picture, linear: Floats, shift: Floats) -> Picture:
    size = len(picture)
    centre = np.full(2, (size - 1) / 2)
    matrix = np.column_stack([linear, centre - linear @ centre + shift * size])
    return cv2.warpAffine(picture, matrix, (size, size)).reshape(picture.shape)


def blended(pictures: Tensor) -> Tensor:
    """Frames that no label would fit, but a teacher can score: mixed, softened and grainy."""

    def share() -> Tensor:
        return torch.rand(len(pictures), 1, 1, 1, device=pictures.device) ** 2

    mixed = pictures.lerp(pictures.roll(1, 0), share() / 2)
    soft = avg_pool2d(mixed, 3, 1, 1, count_include_pad=False)
    grain = torch.randn_like(pictures[:, :1]) * (mixed - mixed.amin((1, 2, 3), keepdim=True))
    return mixed.lerp(soft, 1.6 * share() - 0.3) + 0.15 * share() * grain
