"""Aerated lung: the pleural line and the artefacts under it, B-lines among them."""

from dataclasses import dataclass

import cv2
import numpy as np

from inference.arrays import Floats, Mask
from inference.simulator.chest import Chest
from inference.simulator.dice import DEPTH, RAY, Dice, edge, ridge, warp

B_LINE_FROM = 0.35  # The strength, on a ray, from which it counts as part of a B-line.
VISIBLE_FROM = 0.3  # The share of sound past the ribs from which the pleural line counts as seen.


@dataclass(frozen=True)
class Lung:
    echo: Floats  # (depth, ray), zero above the pleural line
    b_lines: Mask  # (1, ray)
    solid: Mask  # (depth, ray): a small consolidation, if it has one


def b_line_strength(dice: Dice, chest: Chest, visible: Mask, grade: int) -> Floats:
    """B-lines that slide and come and go with breathing, aimed at about that grade."""
    strength = np.zeros_like(RAY)
    if grade == 0:
        return strength
    open_rays, slide = RAY[visible] if visible.any() else RAY[0], dice(0.01, 0.08)
    span = open_rays.size / RAY.size * 2
    for index in range(dice.count(*((1, 2), (2, 5), (5, 11))[grade - 1])):
        centre = float(open_rays[int(dice(0, open_rays.size))]) + slide * chest.breath
        width = dice.log(0.018, max(0.04, span * (0.08, 0.14, 0.24)[grade - 1]))
        comes_and_goes = 1 - dice(0, 0.8 if index else 0.3) * abs(chest.breath - dice(-1, 1)) / 2
        line = dice(0.65, 1) * comes_and_goes * ridge(RAY - centre, width, dice(1.6, 3.5))
        strength = np.maximum(strength, line)
    return strength


def reverberation(dice: Dice, chest: Chest) -> Floats:
    """A-lines, and the ghost of the wall between them: a bright column that is no B-line."""
    bounces = DEPTH / chest.pleura
    fade = dice(0.45, 0.9) ** np.maximum(bounces - 1, 0)
    from_a_line = (bounces - np.round(bounces)) * chest.pleura
    a_lines = ridge(from_a_line, dice.log(0.004, 0.018)) * (bounces > 1.5)
    a_lines = a_lines * np.exp(0.4 * dice.field(8, 7)) * chest.square_on ** dice(1, 3)
    ghost = warp(chest.echo, (bounces % 1) * chest.pleura, RAY)
    ripples = np.maximum(dice.field(dice(40, 130), dice(3, 12)), -0.3)
    ripples = warp(ripples, bounces * float(chest.pleura.mean()), RAY)
    column = dice(0, 0.5) * ghost + dice(0, 0.18) * ripples
    return fade * (max(dice(-0.15, 0.7), 0) * a_lines + column * (0.25 + 0.75 * chest.square_on))


def b_line_tails(
    dice: Dice, strength: Floats, under: Floats, haze: Floats, sliding: Floats
) -> Floats:
    """A faint B-line on a bright haze is as common as a searchlight on black."""
    tails = strength * np.exp(warp(dice(0, 0.25) * dice.field(2, 45), DEPTH, sliding))
    tails = tails * (
        dice.log(0.07, 0.42) * np.exp(-under / dice.log(0.4, 3)) + dice(0.1, 0.45) * haze
    )
    tails = tails * (1 + dice(0, 0.12) * dice.field(110, 10))
    spread = cv2.GaussianBlur(tails.astype(np.float32), (0, 0), dice(0.6, 2.2))
    return tails + (spread - tails) * np.minimum(under * 2, 1)


def aerated_lung(
    dice: Dice, chest: Chest, visible: Mask, grade: int, *, may_consolidate: bool = True
) -> Lung:
    strength = b_line_strength(dice, chest, visible, grade)
    sick = dice.chance(0.6 if grade else 0.15)  # A thick, broken pleura goes with B-lines.
    sliding = RAY + 0.04 * chest.breath
    below = chest.below - dice(0.002, 0.008 if sick else 0.003) * dice.line(dice(12, 40))
    under = np.maximum(below, 0)

    haze = dice(0.08, 0.38) * np.exp(-under / dice.log(0.2, 1.6))
    haze = haze * (dice(0.55, 1) + dice(0, 0.8) * chest.square_on)
    haze = haze * np.exp(warp(dice(0, 0.16) * dice.field(dice(6, 16), dice(4, 9)), DEPTH, sliding))
    if dice.chance(0.3):  # Mirror images of ribs and heart leave smudges in healthy lung too.
        smudges = np.maximum(dice.field(dice(10, 28), dice(6, 14)) - dice(0.3, 1.2), 0)
        haze = haze * (1 + dice(0.2, 0.9) * smudges)
    for _ in range(dice.count(0, 3)):  # Z-lines fade early and do not count.
        z_line = ridge(sliding - dice(-0.7, 0.7), dice(0.015, 0.06))
        haze = haze + dice(0, 0.2) * z_line * np.exp(-under / dice(0.02, 0.07))

    tails = b_line_tails(dice, strength, under, haze, sliding)
    erased = 1 - np.minimum(strength * dice(0.6, 1.6), 1)
    echo = haze + reverberation(dice, chest) * erased * (dice(0.1, 1) if sick else 1) + tails

    pit: Floats = np.zeros_like(RAY)
    if may_consolidate and dice.chance(0.35 if sick else 0.02):  # Its deep edge is shredded.
        size = dice.log(0.02, 0.25)
        pit = size * ridge(sliding - dice(-0.6, 0.6), (0.05 + 1.5 * size) * dice(0.7, 1.8))
        pit = pit * np.exp(0.25 * dice.line(30))
        solid = dice(0.05, 0.25) + dice(0, 0.5) * edge(4 * (dice.field(55, 35) - 1.3))
        echo = echo + (solid - echo) * edge((pit - below) / 0.008) * edge((pit - 0.008) / 0.004)
        below = below - pit
    line = dice.log(0.12, 0.8) * ridge(below, dice.log(0.004, 0.018 if sick else 0.012))
    line = line * np.exp((0.45 if sick else 0.18) * dice.line(dice(10, 36)))
    line = line * (0.3 + 0.7 * chest.square_on + dice(0, 0.6) * strength)
    in_pit = (chest.below > 0) & (below < 0) & (pit > 0.008)
    return Lung(edge(chest.below / 0.005) * echo + line, (strength > B_LINE_FROM) & visible, in_pit)
