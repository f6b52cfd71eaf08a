"""Whole chests: one left to chance, or one with chosen signs."""

from collections.abc import Collection
from dataclasses import replace

import cv2
import numpy as np

from inference.arrays import Floats, Mask
from inference.runtime.signs import CONSOLIDATION, EFFUSION, ORGAN
from inference.simulator import bases, disease
from inference.simulator.chest import Chest, chest_wall, other_build
from inference.simulator.dice import RAY, Dice, edge, ridge
from inference.simulator.lung import VISIBLE_FROM, aerated_lung
from inference.simulator.organs import lung_base, solid_organ
from inference.simulator.probe import Probe
from inference.simulator.scene import SEEN_FROM, Patch, Scene


def by_chance(
    dice: Dice, probe: Probe, time_s: float, aim: int, *, at_base: bool, slides: bool
) -> Scene:
    """A base is always diseased, and the lung's surface now and then has a small consolidation."""
    chest = chest_wall(dice, probe, time_s, thin=at_base)
    under = edge(chest.below / 0.005)
    aerated: Floats = np.ones_like(RAY)
    beside: Floats = np.zeros_like(RAY)
    tissues: dict[str, Mask] = {}
    sound = chest.window
    if at_base:  # The curtain of air sweeps in with each breath.
        aerated = edge((dice(-2, -0.1) + dice(0.05, 0.25) * chest.breath - RAY) / dice(0.03, 0.1))
        beside, tissues = lung_base(dice, probe, chest)
        beside = beside * (sound := chest.window ** dice(0, 0.7))
    elif dice.chance(0.15):  # A sliver of heart or liver at the edge is still parenchymal.
        aerated = edge((dice(0.55, 0.9) - RAY) / 0.08)
        beside = solid_organ(dice) * np.exp(dice(0, 0.6) * dice.field(12, 5))
        tissues = {ORGAN: chest.below > 0}
    visible = (chest.window * aerated > VISIBLE_FROM) & probe.shows(chest.pleura)
    lung = aerated_lung(dice, chest if slides else replace(chest, breath=0), visible, aim)
    echo = chest.echo * (1 - under) + lung.echo * chest.window * aerated
    echo = echo + under * (1 - aerated) * beside
    seen = (aerated < 0.5) & (sound > SEEN_FROM) & (chest.below > 0)
    tissues = {name: mask & seen for name, mask in tissues.items()}
    tissues[CONSOLIDATION] = tissues.get(CONSOLIDATION, False) | (lung.solid & visible)
    visible &= ~lung.solid.any(0)  # A consolidation breaks the pleural line.
    return Scene(echo, chest, visible, lung.b_lines & visible, tissues)


def with_signs(
    dice: Dice,
    probe: Probe,
    time_s: float,
    aim: int,
    signs: Collection[str],
    *,
    at_base: bool,
    slides: bool,
) -> Scene:
    """With none of them, and no B-lines aimed at, it is healthy."""
    chest = other_build(dice, chest_wall(dice, probe, time_s, thin=at_base or dice.chance(0.25)))
    visible = (chest.window > VISIBLE_FROM) & probe.shows(chest.pleura)
    moving = chest if slides else replace(chest, breath=0)
    lung = aerated_lung(dice, moving, visible, aim, may_consolidate=False)
    echo = chest.echo * edge(-chest.below / 0.005) + lung.echo * chest.window
    if not aim and dice.chance(0.3):
        echo = _off_axis(dice, chest, echo)
    scene = Scene(echo * _ghosts(dice, chest), chest, visible, lung.b_lines)
    if not at_base and dice.chance(0.16):
        scene = scene.under(bases.neighbour(dice, probe, chest, time_s))
    patch = patch_of(dice, probe, moving, signs, at_base=at_base)
    scene = scene.under(patch) if patch else scene
    return replace(scene, echo=_cluttered(dice, scene.echo))


def _off_axis(dice: Dice, chest: Chest, echo: Floats) -> Floats:
    """A tilted probe smears the pleural line, and can leave healthy lung as black as fluid."""
    smeared = cv2.GaussianBlur(echo.astype(np.float32), (0, 0), 1.5, sigmaY=dice.log(1.5, 8))
    echo = echo + (smeared - echo) * edge((chest.below + 0.05) / 0.02)
    fading = np.exp(-np.maximum(chest.below, 0) / dice.log(0.03, 0.6))
    return echo * (fading + (1 - fading) * dice.log(0.08, 1))


def _ghosts(dice: Dice, chest: Chest) -> Floats:
    """Deep under a healthy pleural line lie bright smudges and streaks, which are no tissue."""
    streaks = np.maximum(dice.field(dice(25, 70), dice(6, 18)), 0) + dice(0, 1)
    patches = np.maximum(dice.field(dice(5, 10), dice(4, 9)) - dice(0.4, 1.4), 0)
    deep = max(dice(-1, 1.5), 0) * streaks * patches * edge((chest.below - 0.08) / 0.03)
    # Close under it, the wall's flecks are mirrored.
    flecks = max(dice(-0.5, 0.5), 0) * dice.field(dice(40, 90), dice(16, 40))
    return (1 + deep) * np.exp(flecks * ridge(chest.below - 0.04, dice(0.05, 0.15)))


def _cluttered(dice: Dice, echo: Floats) -> Floats:
    """A thick wall scatters the beam, which blurs edges and fills shadows with haze."""
    spread = cv2.GaussianBlur(echo.astype(np.float32), (0, 0), dice.log(1.5, 12), sigmaY=dice(1, 4))
    echo = echo + max(dice(-0.3, 0.6), 0) * (spread - echo)
    # Some scanners leave their speckle coarse, in flecks as large as air bronchograms.
    speckle = dice.field(dice(60, 150), dice(20, 60))
    return echo * np.exp(max(dice(-0.5, 0.4), 0) * speckle)


def patch_of(
    dice: Dice, probe: Probe, chest: Chest, signs: Collection[str], *, at_base: bool
) -> Patch | None:
    wet, consolidated = EFFUSION in signs, CONSOLIDATION in signs
    if at_base:
        return bases.base(dice, probe, chest, wet=wet, consolidated=consolidated)
    # Between the ribs, where it can be seen.
    centre = float(RAY[0, (chest.window * (1.2 - np.abs(RAY - dice(-0.6, 0.6)))).argmax()])
    if wet:
        return disease.effusion(dice, chest, centre, consolidated=consolidated)
    return disease.consolidation(dice, chest, centre) if consolidated else None
