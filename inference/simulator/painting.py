"""Simulated signs painted on a real frame of lung that has neither fluid nor consolidation.

Every real texture then appears both with a sign and without, so that "real" cannot mean "healthy".
"""

from collections.abc import Collection
from dataclasses import replace

import cv2
import numpy as np

from inference.arrays import Floats, Mask
from inference.simulator.chest import Chest
from inference.simulator.dice import DEPTH, RAY, Dice, edge, ridge, warp
from inference.simulator.lung import B_LINE_FROM, b_line_strength, b_line_tails
from inference.simulator.probe import Probe
from inference.simulator.scene import Scene
from inference.simulator.thorax import patch_of

SIMULATED_WALL = 0.3  # how bright the simulator's chest wall is


def real_scene(dice: Dice, echo: Floats, pleura: Floats, visible: Mask) -> Scene:
    """`echo` is (depth, ray), and the others (1, ray). It may be enlarged, as by the depth knob."""
    shown = min(max(dice(0.35, 1.3), float(pleura.mean()) / 0.45), 1)
    echo, pleura = warp(echo, DEPTH * shown, RAY), pleura / shown
    near = ridge(DEPTH - pleura - 0.05, 0.08)
    lit = cv2.GaussianBlur((echo * near).sum(0, keepdims=True), (0, 0), 2)
    window = np.clip(lit / (np.percentile(lit, 85) + 1e-6), 0, 1) ** 1.5
    chest = Chest(echo, pleura, window, np.ones_like(RAY), 0, np.zeros_like(RAY))
    return Scene(echo, chest, visible, np.zeros_like(visible))


def with_b_lines(dice: Dice, scene: Scene, grade: int) -> Scene:
    chest = scene.chest
    strength = b_line_strength(dice, chest, scene.visible, grade)
    strength = strength * cv2.GaussianBlur(scene.visible.astype(np.float32), (0, 0), 1.5)
    under = edge(chest.below / 0.006)
    haze = cv2.GaussianBlur(scene.echo * under, (0, 0), sigmaX=1, sigmaY=10)
    grain = _grain(dice, scene.echo)
    tails = b_line_tails(dice, strength, np.maximum(chest.below, 0), haze / _gain(scene), RAY)
    erased = np.minimum(strength * dice(0.6, 1.4), 1) * edge((chest.below - 0.05) / 0.02)
    echo = scene.echo + erased * (haze * grain - scene.echo)
    echo = echo + under * tails * _gain(scene) * grain * np.exp(-DEPTH * dice(0, 1))
    return replace(scene, echo=echo, b_lines=(strength > B_LINE_FROM) & scene.visible)


def with_signs(
    dice: Dice, scene: Scene, probe: Probe, signs: Collection[str], *, at_base: bool
) -> Scene:
    gain = _gain(scene)
    chest = replace(
        scene.chest, echo=scene.echo / gain * edge((-scene.chest.below - 0.012) / 0.005)
    )
    if (patch := patch_of(dice, probe, chest, signs, at_base=at_base)) is None:
        return scene
    clutter = dice(0, 0.3) * cv2.GaussianBlur(scene.echo, (0, 0), 6)
    echo = patch.echo * gain * dice.log(0.7, 1.4) * np.exp(-DEPTH * dice(0, 1)) + clutter
    echo = cv2.GaussianBlur(echo.astype(np.float32), (0, 0), dice(0.5, 1.2))
    airless = cv2.GaussianBlur(patch.airless.astype(np.float32), (0, 0), dice(0.5, 3))
    return scene.under(replace(patch, echo=echo * _grain(dice, scene.echo), airless=airless))


def _gain(scene: Scene) -> float:
    wall = scene.echo[(scene.chest.below < 0.02) & scene.visible]
    return max(float(wall.mean()), 0.05) / SIMULATED_WALL


def _grain(dice: Dice, echo: Floats) -> Floats:
    """The frame's own speckle, taken from another depth so that its lines do not show through."""
    soft = cv2.GaussianBlur(echo, (0, 0), 1.6)
    own = np.clip((echo + 0.01) / (soft + 0.01), 0.6, 1.4)
    moved = warp(own, 0.3 + 0.3 * np.abs((DEPTH / 0.3 + dice(0, 2)) % 2 - 1), RAY)
    return moved * (1 + dice(0, 0.08) * dice.field(150, 60))
