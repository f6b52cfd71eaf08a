"""Pictures that the models must decline: other organs, phantoms, and a probe in the air."""

import numpy as np

from inference.arrays import Floats
from inference.simulator.chest import layers
from inference.simulator.dice import DEPTH, RAY, Dice, edge, ridge, warp
from inference.simulator.organs import oval, patchy, solid_organ
from inference.simulator.probe import Probe


def hollow(
    dice: Dice, echo: Floats, distance: Floats, *, wall: float, blur: float = 0.006
) -> Floats:
    """Fill a shape with fluid, give it a wall, and brighten what lies behind it."""
    inside = edge(-distance / (blur * dice(0.5, 2)))
    behind = np.minimum(np.cumsum(inside, axis=0) / 40, 1) * dice(0, 0.7)
    rim = wall * ridge(distance - 0.01, dice(0.006, 0.025)) * patchy(dice)
    return (echo * (1 + behind) + rim) * (1 - inside * dice(0.75, 1))


def heart(dice: Dice, probe: Probe, time_s: float) -> Floats:
    """Dim, grainy walls round two to four chambers, with valves and a bright pericardium."""
    beat = 1 + 0.12 * float(np.sin(2 * np.pi * time_s * dice(1, 1.6)))
    x, y, size = dice(-0.1, 0.1), dice(0.42, 0.58), dice(0.8, 1.35)
    sac = oval(dice, probe, x, y, dice(0.22, 0.36) * size, 0.36 * size)
    echo = dice(0.07, 0.3) * np.exp(0.45 * dice.field(9, 7) + 0.3 * dice.field(60, 35))
    echo = echo * (1 - dice(0.2, 1) * edge(sac / 0.04))
    echo = echo + dice(0.2, 0.9) * ridge(sac, 0.025) * DEPTH * patchy(dice)
    for across, down in ((0.1, -0.08), (-0.13, -0.05), (0.09, 0.2), (-0.11, 0.2))[
        : dice.count(2, 4)
    ]:
        wide, tall = dice(0.07, 0.15) * size * beat, dice(0.08, 0.24) * size * beat
        chamber = oval(dice, probe, x + across * size, y + down * size, wide, tall)
        echo = hollow(dice, echo, chamber, wall=dice(0, 0.3), blur=dice(0.01, 0.05))
    for _ in range(dice.count(0, 3)):
        valve = oval(dice, probe, x + dice(-0.15, 0.15), y + dice(0, 0.2), dice(0.04, 0.12), 0.008)
        echo = echo + dice(0.2, 0.7) * edge(-valve / 0.004)
    echo = echo + dice(0, 0.4) * np.exp(-DEPTH / dice(0.05, 0.3) + 0.4 * dice.field(40, 4))
    return echo * np.exp(dice(0, 0.5) * dice.field(dice(70, 130), dice(30, 70)))


def abdomen(dice: Dice, probe: Probe, time_s: float) -> Floats:
    """Organs, bowel and vessels in cross-section, with no ribs and no diaphragm."""
    across, down = probe.places
    wall = edge((dice(0.1, 0.4) + 0.02 * dice.line(5) - DEPTH) / 0.01)
    bowel = warp(np.exp(0.5 * dice.field(dice(14, 30), dice(8, 14))), down, across + 0.01 * time_s)
    organ = edge(3 * (dice.field(4, 3) + dice(-1, 1)))
    echo = organ * solid_organ(dice) + (1 - organ) * dice(0.12, 0.3) * bowel
    echo = echo * np.exp(dice(0.1, 0.35) * dice.field(70, 25))
    for _ in range(dice.count(1, 4)):
        size = dice.log(0.02, 0.13)
        vessel = oval(dice, probe, dice(-0.3, 0.3), dice(0.3, 0.7), size * dice(1, 2.2), size)
        echo = hollow(dice, echo, vessel, wall=dice(0.1, 0.4))
    for _ in range(dice.count(0, 3)):  # Capsules and vessel walls, seen square on.
        capsule = oval(dice, probe, dice(-0.2, 0.2), dice(0.5, 0.9), dice(0.1, 0.4), dice(0.1, 0.3))
        echo = echo + dice(0.1, 0.5) * ridge(capsule, 0.008) * ridge(RAY, dice(0.2, 0.6))
    return (wall * layers(dice, DEPTH) + (1 - wall) * echo) * np.exp(-DEPTH * dice(0, 1.8))


def soft_tissue(dice: Dice, probe: Probe, time_s: float) -> Floats:
    """Neck or limb: muscle, gland and round vessels."""
    gland = edge(4 * (dice.field(4, 3) + DEPTH * 2 - dice(0.8, 2.5)))
    echo = layers(dice, DEPTH + dice(-0.12, 0.12) * RAY + dice(0.02, 0.06) * dice.field(4, 4))
    echo = echo * (1 - gland) + gland * solid_organ(dice)
    for _ in range(dice.count(0, 3)):  # Tendons, nerves and bone.
        bundle = oval(
            dice, probe, dice(-0.4, 0.4), dice(0.3, 0.8), dice(0.15, 0.6), dice(0.06, 0.25)
        )
        echo = echo * (1 + dice(-0.7, 0.5) * edge(-bundle / 0.01))
        echo = echo + dice(0.1, 0.5) * ridge(bundle, dice(0.005, 0.015)) * patchy(dice)
    for _ in range(dice.count(0, 3)):
        size = dice.log(0.04, 0.17) * (1 + 0.03 * float(np.sin(7 * time_s)))
        vessel = oval(dice, probe, dice(-0.3, 0.3), dice(0.2, 0.65), size * dice(1, 1.8), size)
        echo = hollow(dice, echo, vessel, wall=dice(0, 0.3))
    return echo * np.exp(
        dice(0.1, 0.4) * dice.field(dice(20, 70), dice(12, 35)) - DEPTH * dice(0, 2.2)
    )


def cyst(dice: Dice, probe: Probe, time_s: float) -> Floats:
    """One large, round, shallow pool: an eye or a bladder."""
    size, x = dice(0.14, 0.38), dice(-0.08, 0.08) + 0.005 * time_s
    echo = dice(0.2, 0.5) * np.exp(0.3 * dice.field(14, 10) + dice(0.1, 0.4) * dice.field(70, 35))
    echo = echo * (
        1
        - dice(0, 0.9)
        * ridge(RAY - dice(-0.3, 0.3), dice(0.1, 0.25), 4)
        * edge((DEPTH - 2 * size) / 0.03)
    )
    pool = oval(dice, probe, x, size * dice(0.6, 1.3), size * dice(0.95, 2), size)
    echo = echo * np.exp(dice(0, 0.4) * dice.field(3, 10))
    bone = oval(dice, probe, dice(-0.2, 0.2), dice(0.4, 0.7), dice(0.3, 0.5), dice(0.2, 0.4))
    echo = echo + max(dice(-0.8, 0.9), 0) * ridge(bone, 0.015) * patchy(dice)
    skin = dice(0.1, 0.6) * np.exp(-DEPTH / 0.04 + 0.4 * dice.field(90, 3))
    return hollow(dice, echo, pool, wall=dice(0, 0.4)) * np.exp(-DEPTH * dice(0, 1.5)) + skin


def phantom(dice: Dice, probe: Probe, time_s: float) -> Floats:
    """Even gel with wires and round targets."""
    across, down = probe.places
    echo = dice(0.15, 0.45) * np.exp(
        dice(0.03, 0.25) * dice.field(110, 70) - DEPTH * dice(-0.5, 1.2)
    )
    for _ in range(dice.count(0, 4)):
        target = np.hypot(across - dice(-0.45, 0.45), down - dice(0.15, 0.9)) - dice(0.02, 0.09)
        echo = echo * (1 + dice(-1, 0.4) * edge(-target / 0.005))
    for _ in range(dice.count(0, 9)):
        wire = ridge(across - dice(-0.3, 0.3) - 0.002 * time_s, 0.014) * ridge(
            down - dice(0.2, 0.9), 0.006
        )
        echo = echo + 0.6 * wire
    return echo + dice(0, 0.7) * ridge(DEPTH - 0.01, 0.008)


def in_air(dice: Dice) -> Floats:
    """The lens rings for a few millimetres, evenly on every ray, and then there is nothing."""
    rings = 1 + dice(0.2, 0.8) * np.sin(DEPTH * dice(150, 450))
    evenness = np.exp(dice(0, 0.15) * dice.field(30, 20))
    return dice(0.15, 0.9) * rings * np.exp(-DEPTH / dice.log(0.012, 0.09)) * evenness


SCENES = {
    "convex": (abdomen, abdomen, abdomen, phantom, cyst, heart),
    "phased": (heart, heart, heart, abdomen),
    "linear": (soft_tissue, soft_tissue, soft_tissue, cyst, cyst, phantom),
}
