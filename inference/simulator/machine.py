"""What a scanner does to an echo: speckle, gain, smoothing and its grey curve."""

import cv2
import numpy as np

from inference.arrays import Floats
from inference.simulator.dice import DEPTH, RAY, Dice, warp


def display(dice: Dice, flicker: Dice, echo: Floats, breath: float | Floats) -> Floats:
    """Return brightness from 0 to 1. `flicker` differs in every frame, as electronic noise does."""
    rows, columns = dice(90, 200), dice.log(22, 110)
    speckle = warp(dice.field(rows, columns), DEPTH + 0.003 * breath, RAY + 0.015 * breath)
    speckle = 0.85 * speckle + 0.5 * flicker.field(rows, columns)
    echo = echo * (1 + dice(0.04, 0.24) * speckle)
    gain = np.exp(dice(0, 0.2) * dice.field(5, 1) - DEPTH * dice(-0.4, 0.8))
    floor = dice.log(0.012, 0.13) * (1 + dice(-0.7, 0.8) * (DEPTH - 0.3))
    floor = floor * (1 + dice(0.05, 0.35) * flicker.field(170, 80))
    echo = np.hypot(np.maximum(echo * gain, 0), floor).astype(np.float32)
    echo = cv2.GaussianBlur(echo, (0, 0), sigmaX=dice.log(0.3, 1.5), sigmaY=dice.log(0.3, 1.0))
    if dice.chance(0.3):  # Edge enhancement.
        echo = np.maximum(echo + dice(0.2, 0.9) * (echo - cv2.GaussianBlur(echo, (0, 0), 2)), 0)
    if dice.chance(0.25):  # Low gain: the far field sinks into pure black.
        echo = np.maximum(echo * np.exp(-DEPTH * dice(0.2, 1.2)) - dice(0.01, 0.05), 0)
    return np.tanh(echo ** dice(0.75, 1.35) * dice(0.75, 1.5))
