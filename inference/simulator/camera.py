"""A phone's photograph or film of a scanner's screen."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from inference.arrays import Picture
from inference.simulator.dice import Dice


def filmed(screens: Sequence[Picture], seed: int, shake_px: float = 0) -> Iterator[Picture]:
    """Each RGB screen, seen at a slant, with glare, ripples and noise, and perhaps the room."""
    dice, (height, width, _) = Dice(seed, 30), screens[0].shape
    size = round(width * dice(0.8, 1.25)), round(height * dice(0.8, 1.25))
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    seen = (corners - 0.5) * dice(0.55, 1.12) + 0.5 + dice.rng.normal(0, dice(0, 0.04), (4, 2))
    seen = (seen + dice.rng.normal(0, 0.03, 2)) * size
    y, x = np.indices((height, width), np.float32)
    ripples = dice(0, 0.08) * np.sin(dice(-0.9, 0.9) * x + dice(-0.9, 0.9) * y)
    glare = dice.log(2, 40) * np.exp(dice(0, 0.6) * cv2.resize(dice.field(2, 3), (width, height)))
    tint = dice.rng.uniform(0.9, 1.1, 3).astype(np.float32) * dice(0.7, 1.3)
    room, blur, noise = _room(dice, size), dice(0.3, 1), dice(0, 3)
    bezel = (seen - seen.mean(0)) * dice(1, 1.15) + seen.mean(0)
    cv2.fillConvexPoly(room, bezel.astype(np.int32), (dice.log(3, 220),) * 3)
    for screen in screens:
        lit = (screen + glare[..., None]) * (1 + ripples[..., None]) * tint
        warp = cv2.getPerspectiveTransform(
            (corners * (width, height)).astype(np.float32), seen.astype(np.float32)
        )
        shot = cv2.warpPerspective(lit, warp, size, room.copy(), borderMode=cv2.BORDER_TRANSPARENT)
        grain = noise * dice.rng.standard_normal((*size[::-1], 1), np.float32)
        yield np.clip(cv2.GaussianBlur(shot, (0, 0), blur) + grain, 0, 255).astype(np.uint8)
        seen = seen + dice.rng.normal(0, shake_px, 2)


def _room(dice: Dice, size: tuple[int, int]) -> Picture:
    """A wall in uneven light, with a few things in front of it."""
    light = dice.log(4, 220) * np.exp(dice(0, 0.3) * cv2.resize(dice.field(3, 3), size))
    room = light[..., None] * dice.rng.uniform(0.85, 1.1, 3).astype(np.float32)
    for _ in range(max(dice.count(-5, 10), 0)):
        one, other = ((dice.rng.random(2) * size).astype(int).tolist() for _ in range(2))
        cv2.rectangle(room, one, other, (float(light.mean()) * dice(0.2, 1.6),) * 3, -1)
    return room
