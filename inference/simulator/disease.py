"""Fluid and solid lung between the chest wall and the air that is left."""

import cv2
import numpy as np

from inference.arrays import Floats
from inference.runtime.signs import CONSOLIDATION, EFFUSION
from inference.simulator.chest import Chest
from inference.simulator.dice import DEPTH, RAY, Dice, edge, ridge, warp
from inference.simulator.organs import patchy
from inference.simulator.scene import Patch

THINNEST = 0.008  # as a share of the depth; anything less is the pleural line's own roughness


def fluid(dice: Dice, chest: Chest) -> Floats:
    """Black, but for the wall's echoes that ring on into it, and at times debris or strands."""
    haze = dice.log(0.01, 0.2) * np.exp(-np.maximum(chest.below, 0) / dice.log(0.03, 0.25))
    echo = dice.log(0.004, 0.06) * np.exp(0.5 * dice.field(4, 5)) + haze * np.exp(
        0.3 * dice.field(30, 4)
    )
    if dice.chance(0.12):
        echo = echo + dice(0.05, 0.25) * ridge(dice.field(9, 8), 0.1) * patchy(dice)
    return echo


def airless_lung(dice: Dice, shift: float) -> Floats:
    """Like liver but coarser, with air left in the bronchi as bright flecks and streaks."""
    texture = dice.log(0.06, 0.33) * np.exp(
        dice(0.15, 0.45) * dice.field(dice(8, 22), dice(7, 18))
        + dice(0.05, 0.3) * dice.field(60, 36)
    )
    crowded = dice(0.2, 0.8) * dice.field(5, 5)
    flecks = edge(4 * (dice.field(dice(35, 90), dice(22, 55)) + crowded - dice(1.3, 2.5)))
    streaks = ridge(dice.field(dice(6, 14), dice(5, 10)), 0.12) * edge(
        3 * (dice.field(12, 10) - dice(0.3, 2))
    )
    bright = dice.log(0.12, 0.8) * (flecks + streaks * np.exp(0.5 * dice.field(60, 40)))
    return warp(texture + bright, DEPTH + dice(-0.15, 0.15) * RAY, RAY + shift)


def air_beyond(dice: Dice, past: Floats, *, shredded: bool) -> Floats:
    """Aerated lung, `past` deep into it: a bright edge, and tails that run down from that."""
    beyond = np.maximum(past, 0)
    tails = np.exp(dice(0.1, 0.45) * dice.line(dice(6, 36)))
    tails = cv2.GaussianBlur(tails, (0, 0), dice(0.5, 2))
    glow = dice.log(0.14, 0.6) * tails * np.exp(-beyond / dice.log(0.15, 1.8))
    rim = dice.log(0.08, 0.7) * ridge(past, dice.log(0.006, 0.03))
    rim = rim * np.exp((0.7 if shredded else 0.25) * dice.field(30, dice(12, 45)))
    return glow * edge(past / dice.log(0.005, 0.03)) + rim


def consolidation(dice: Dice, chest: Chest, centre: float) -> Patch:
    """From a pit under the pleural line to a whole lobe, about that ray."""
    shift = dice(0.01, 0.06) * chest.breath
    is_lobar = dice.chance(0.4)  # Little air is left in it, or behind it, to give it away.
    size, across = dice(0.25, 0.9) if is_lobar else dice.log(0.05, 0.5), RAY + shift - centre
    width = (0.06 + 1.3 * size) * dice(0.6, 1.7)
    deep = size * np.maximum(1 - np.abs(across / width) ** dice(1, 3), 0)
    for _ in range(max(dice.count(-2, 2), 0)):
        other = ridge(across - dice(-0.7, 0.7), dice(0.05, 0.2), 3)
        deep = np.maximum(deep, dice(0.02, 0.08) * other)
    deep = deep * np.exp(warp(dice(0.08, 0.3) * dice.field(1, dice(10, 40)), DEPTH[:1], across))
    shreds = warp(dice.field(dice(18, 45), dice(14, 36)), DEPTH, across)
    past = chest.below - deep + np.minimum(deep * 0.3, dice(0.005, 0.05)) * shreds
    solid = edge(-past / dice.log(0.005, 0.02))
    # Far from the air, and so nearest the wall, it is often dark, but never with a sharp edge.
    dimmed = 1 - max(dice(-0.5, 0.75), 0) * np.exp(-np.maximum(chest.below, 0) / (0.4 * size))
    echo: Floats = airless_lung(dice, shift) * dimmed * solid
    echo = echo + air_beyond(dice, past, shredded=True) * (dice(0.3, 1) if is_lobar else 1)
    if is_lobar:
        soft = cv2.GaussianBlur(echo.astype(np.float32), (0, 0), dice(1, 3), sigmaY=dice(0.5, 1.5))
        echo = soft * np.exp(-np.maximum(chest.below, 0) * dice(0, 1.5))
    echo = echo + _parietal_pleura(dice, chest)
    masks = {CONSOLIDATION: (past < 0) & (chest.below > 0)}
    return Patch(edge((deep - THINNEST) / 0.004), echo, masks, dice(0.5, 1))


def effusion(dice: Dice, chest: Chest, centre: float, *, consolidated: bool) -> Patch:
    """A layer or wedge of fluid that lifts the lung off the wall, from a trace to a deep one."""
    size = dice.log(0.07 if consolidated else 0.03, 0.5) * (1 + dice(0, 0.15) * chest.breath)
    if dice.chance(0.6):
        shape = np.clip((RAY - centre + dice(0.2, 1.2)) / dice(0.4, 1.5), 0, 1.3) ** dice(0.6, 1.8)
    else:
        shape = ridge(RAY - centre, dice(0.3, 1.5), dice(2, 4))
    deep = size * shape * np.exp(dice(0.02, 0.2) * dice.line(dice(4, 10)))
    in_lung = chest.below - deep
    rind = (
        consolidated * dice.log(0.05, 0.4) * np.exp(0.5 * dice.line(5)) * np.minimum(shape * 2, 1)
    )
    past = in_lung - rind * (1 + 0.25 * dice.field(25, 22))
    wet, solid = edge(-in_lung / dice.log(0.004, 0.015)), edge(-past / 0.008)
    echo = wet * fluid(dice, chest) + air_beyond(dice, past, shredded=consolidated)
    if consolidated:
        surface = dice(0, 0.3) * ridge(in_lung, 0.008) * patchy(dice)
        echo = echo + (1 - wet) * solid * (0.06 + airless_lung(dice, 0.03 * chest.breath)) + surface
    masks = {
        EFFUSION: (in_lung < 0) & (chest.below > 0),
        CONSOLIDATION: (in_lung > 0) & (past < 0) & consolidated,
    }
    airless = edge((deep - THINNEST) / 0.004)
    return Patch(airless, echo + _parietal_pleura(dice, chest), masks, dice(0.3, 1))


def _parietal_pleura(dice: Dice, chest: Chest) -> Floats:
    """With no air behind it, the wall's lining is a faint line at most."""
    lining = max(dice(-0.15, 0.3), 0) * ridge(chest.below, 0.006) * np.exp(0.4 * dice.line(12))
    return lining + chest.echo * edge(-chest.below / 0.005)
