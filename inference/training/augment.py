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


def degraded(picture: Picture, rng: np.random.Generator) -> Picture:
    """Scanners differ in sharpness, grain, gain and black level, and none of that is a sign."""
    size, grey = len(picture), picture.astype(np.float32)
    in_beam = picture > 0

    def noise(rows: int, columns: int) -> Picture:
        cells = rng.standard_normal((rows, columns), np.float32)
        return cv2.resize(cells, (size, size), interpolation=cv2.INTER_CUBIC)

    if rng.random() < 0.5:
        soft = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.5, 1.3))
        grey += rng.uniform(-0.8, 1) * (soft - grey)
    if rng.random() < 0.4:
        grey *= 1 + rng.uniform(0, 0.15) * noise(size, int(size * rng.uniform(0.25, 0.8)))
    if rng.random() < 0.5:
        grey *= np.exp(rng.uniform(0, 0.3) * noise(4, 3))
    if rng.random() < 0.4:
        grey += rng.uniform(-0.1, 0.12) * grey.max() * (in_beam | (rng.random() < 0.3))
    if rng.random() < 0.12:  # A zone's name, typed over the beam.
        word = "".join(rng.choice(list("LRABP123456"), rng.integers(1, 4)))
        place, ink = rng.integers(-4, size, 2).tolist(), np.zeros_like(picture)
        cv2.putText(ink, word, place, cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.2, 0.4), 255)
        grey = np.maximum(grey, ink)
    return np.clip(grey * min(255 / max(grey.max(), 1), 1), 0, 255).astype(np.uint8)


def blended(greys: Picture) -> Picture:
    """Frames that no label would fit, but a teacher can score: mixed, softened and grainy."""

    def share() -> Tensor:
        return torch.rand(len(greys), 1, 1, 1) ** 2

    pictures = torch.from_numpy(greys)[:, None].float()
    mixed = pictures.lerp(pictures.roll(1, 0), share() / 2)
    soft = avg_pool2d(mixed, 3, 1, 1, count_include_pad=False)
    grain = 0.15 * share() * torch.randn_like(mixed) * mixed
    return (mixed.lerp(soft, 1.6 * share() - 0.3) + grain)[:, 0].clamp(0, 255).byte().numpy()
