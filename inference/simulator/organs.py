"""What lies at the lung base: liver or spleen, diaphragm, spine, fluid and solid lung."""

import numpy as np

from inference.arrays import Floats, Mask
from inference.runtime.signs import CONSOLIDATION, EFFUSION, ORGAN
from inference.simulator.chest import Chest
from inference.simulator.dice import DEPTH, DEPTHS, RAY, Dice, edge, ridge, warp
from inference.simulator.probe import Probe


def oval(
    dice: Dice, probe: Probe, x: float, y: float, wide: float, tall: float, *, lumpy: float = 1
) -> Floats:
    """About the distance outside a lumpy, tilted oval; negative within it."""
    across, down = probe.places
    turn = dice(-0.6, 0.6)
    cos, sin = float(np.cos(turn)), float(np.sin(turn))
    u, v = (across - x) * cos + (down - y) * sin, (down - y) * cos - (across - x) * sin
    lumps = dice(0.01, 0.1) * dice.field(7, 7) + dice(0, 0.03) * dice.field(45, 25)
    return (np.hypot(u / wide, v / tall) - 1 + lumpy * lumps) * min(wide, tall)


def patchy(dice: Dice) -> Floats:
    """A boundary echoes only here and there, where the sound meets it squarely."""
    return edge(1.5 * dice.field(5, 6) + dice(-0.5, 1)) * np.exp(0.3 * dice.field(50, 25))


def solid_organ(dice: Dice, shift: float = 0) -> Floats:
    grain = dice(0.05, 0.22) * dice.field(12, 9) + dice(0.05, 0.15) * dice.field(70, 45)
    vessels = dice.field(26, 20)
    texture = np.exp(grain) * (
        1 - 0.8 * edge(4 * (vessels - 1.9)) + 0.9 * edge(-4 * (vessels + 2.2))
    )
    return dice.log(0.06, 0.38) * warp(texture, DEPTH, RAY + shift)


def solid_lung(dice: Dice, shift: float) -> Floats:
    bronchograms = edge(5 * (dice.field(dice(40, 80), dice(25, 50)) - dice(1.4, 2.4)))
    texture = dice(0.1, 0.4) * np.exp(0.25 * dice.field(18, 14)) + dice(0, 0.7) * bronchograms
    return warp(texture, DEPTH, RAY + shift)


def lung_base(dice: Dice, probe: Probe, chest: Chest) -> tuple[Floats, dict[str, Mask]]:
    """The picture and its masks where no air is in the way. The head is to the left."""
    shift = dice(0.02, 0.07) * chest.breath
    fluid = dice(0, 0.05) + 0 * chest.below
    if dice.chance(0.7):  # An effusion, with a tongue of collapsed lung floating in it.
        tongue = oval(
            dice, probe, dice(-0.6, -0.05) + shift, dice(0.35, 0.8), dice(0.1, 0.4), dice(0.07, 0.3)
        )
        above = fluid + edge(-tongue / 0.008) * solid_lung(dice, shift)
        above = above + dice(0, 0.5) * ridge(tongue, dice(0.008, 0.03)) * patchy(dice)
        solid, hidden = tongue < 0, np.zeros_like(tongue, bool)
        if dice.chance(0.55):  # Where that lung still holds air, it casts a bright shadow.
            airy = edge(2 * dice.line(4) + dice(-0.5, 1.5) - 2 * RAY) * np.exp(0.3 * dice.line(14))
            passed = np.cumsum(tongue < 0, axis=0, dtype=np.float32)
            since = np.cumsum(passed > dice(0, 25), axis=0, dtype=np.float32) / DEPTHS
            hidden = (since > 0) & (airy > 0.4)
            above = above + dice(0.2, 0.7) * airy * np.tanh(since * 40) * np.exp(
                -since / dice(0.15, 0.8)
            )
    else:
        above = solid_lung(dice, shift) * dice(0.3, 1)
        in_lung = chest.below - dice(-0.1, 0.15) - 0.03 * dice.line(5)
        above = above * edge(in_lung / 0.01) + fluid
        solid, hidden = in_lung > 0, np.zeros_like(in_lung, bool)
    dome = oval(
        dice, probe, dice(0.1, 0.7) + shift, dice(0.4, 0.7), dice(0.22, 0.55), dice(0.25, 0.5)
    )
    diaphragm = dice(0.1, 0.9) * ridge(dome, dice(0.007, 0.03)) * patchy(dice)
    echo = above * edge(dome / 0.008) + solid_organ(dice, shift) * edge(-dome / 0.008) + diaphragm

    behind = DEPTH - dice(0.62, 1.05) - dice(-0.15, 0.15) * RAY - dice(0, 0.03) * dice.line(10)
    spine = dice(0.1, 0.9) * ridge(behind, dice(0.015, 0.05)) * patchy(dice)
    deep = dice(0, 0.35) * np.exp(0.5 * dice.field(5, 12) - np.maximum(behind, 0) / 0.15)
    past = edge(behind / 0.02)
    echo = echo * (1 - past) + deep * past + spine
    echo = echo * np.exp(dice(0, 0.35) * dice.field(3, 9))  # Uneven coupling streaks the picture.
    in_chest = (dome > 0) & (behind < 0) & ~hidden
    masks = {
        EFFUSION: in_chest & ~solid,
        CONSOLIDATION: in_chest & solid,
        ORGAN: (dome < 0) & (behind < 0),
    }
    return echo * np.exp(-np.maximum(chest.below, 0) / dice.log(0.6, 5)), masks
