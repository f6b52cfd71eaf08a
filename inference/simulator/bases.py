"""What lies beside the lung: its base, healthy or not, and the heart. The head is to the left."""

import numpy as np

from inference.arrays import Floats
from inference.runtime.signs import CONSOLIDATION, EFFUSION, ORGAN
from inference.simulator.chest import Chest
from inference.simulator.dice import DEPTH, DEPTHS, RAY, Dice, edge, ridge
from inference.simulator.disease import air_beyond, airless_lung, fluid
from inference.simulator.not_lung import abdomen, heart
from inference.simulator.organs import oval, patchy, solid_organ
from inference.simulator.probe import Probe
from inference.simulator.scene import Patch


def base(dice: Dice, probe: Probe, chest: Chest, *, wet: bool, consolidated: bool) -> Patch:
    """Liver or spleen under the diaphragm. Over it is air, which hides it, or fluid or solid lung."""
    shift = dice(0.02, 0.08) * chest.breath
    is_healthy = not wet and not consolidated
    wide, tall = dice(0.25, 0.6), dice(0.28, 0.55)
    x = wide + (dice(-0.55, -0.1) if is_healthy else dice(-0.2, 0.22)) + shift
    y = float(chest.pleura.mean()) + tall * (dice(0.3, 0.7) if is_healthy else dice(0.5, 1.1))
    dome = oval(dice, probe, x, y, wide, tall, lumpy=dice(0.1, 0.6))
    organ = edge(-dome / 0.008)
    spine = DEPTH - dice(0.6, 1.05) - dice(-0.15, 0.15) * RAY - dice(0, 0.03) * dice.line(10)
    in_front = edge(-spine / 0.02)
    masks = {ORGAN: (dome < 0) & (spine < 0)}

    if is_healthy:  # The curtain covers the dome's near side; past its far side is a mirror image.
        curtain = dice(-1.1, 0.35) + dice(0.05, 0.3) * chest.breath
        airless = edge((RAY - curtain) / dice(0.03, 0.12))
        entered = np.maximum.accumulate(organ, axis=0)
        airless = airless * edge(((organ * (chest.below < 0.12)).max(0, keepdims=True) - 0.5) * 4)
        above = solid_organ(dice, -shift) * dice(0.3, 1) * entered + chest.echo * (1 - entered)
        bone = organ
    else:
        above, airless = _above(dice, probe, chest, dome, masks, wet=wet, consolidated=consolidated)
        masks |= {name: masks[name] & (spine < 0) for name in (EFFUSION, CONSOLIDATION)}
        bone = np.ones_like(organ)
    diaphragm = dice.log(0.2, 1) * ridge(dome, dice(0.007, 0.025)) * patchy(dice)
    if is_healthy:  # Only where air lies behind it is it bright.
        diaphragm = diaphragm * edge((chest.below - dice(0.1, 0.3)) / 0.08)
    echo = above * (1 - organ) + organ * _with_kidney(dice, probe, shift, x, y) + diaphragm
    deep = dice(0, 0.35) * np.exp(0.5 * dice.field(5, 12) - np.maximum(spine, 0) / 0.15)
    vertebrae = dice.log(0.2, 0.9) * ridge(spine, dice(0.015, 0.05)) * patchy(dice)
    echo = echo * in_front + (deep * (1 - in_front) + vertebrae) * bone
    echo = echo * np.exp(dice(0, 0.35) * dice.field(3, 9))
    echo = echo * np.exp(-np.maximum(chest.below, 0) / dice.log(0.5, 5))
    under = edge(chest.below / 0.008)
    masks = {name: mask & (chest.below > 0) for name, mask in masks.items()}
    return Patch(airless, echo * under + chest.echo * (1 - under), masks, dice(0.15, 0.9))


def _above(
    dice: Dice,
    probe: Probe,
    chest: Chest,
    dome: Floats,
    masks: dict[str, Floats],
    *,
    wet: bool,
    consolidated: bool,
) -> tuple[Floats, Floats]:
    """The echo over the diaphragm and the rays on which it shows. It adds to `masks`."""
    shift = dice(0.02, 0.06) * chest.breath
    if not wet:
        lung = -np.ones_like(dome)
    elif dice.chance(0.4):  # A little fluid, in the angle between wall, lung and diaphragm.
        gap, taper = dice.log(0.04, 0.2), edge((dice(0.1, 0.5) - dome) / 0.15)
        lung = np.maximum(gap * taper - dome, gap * dice(0.3, 2) * taper - 0.005 - chest.below)
    else:
        x, y = dice(-0.55, -0.1) + shift, dice(0.4, 0.8)
        lung = oval(dice, probe, x, y, dice(0.12, 0.4), dice(0.07, 0.3))
    in_lung = edge(-lung / 0.008) * edge(dome / 0.008)
    # Sound goes on through solid lung until it meets air, which is nearer towards the head.
    crossed = np.cumsum(in_lung, axis=0) / DEPTHS
    reach = dice(0.1, 0.6) * np.maximum(RAY + dice(0.5, 1.5), 0) * np.exp(0.2 * dice.line(18))
    reach = 0.006 + consolidated * (
        reach + 0.025 * dice.field(28, 24) * (reach > 0.03) + wet * 0.05
    )
    met = np.maximum.accumulate(edge((crossed - reach) / 0.004) * (crossed > 0.002), axis=0)
    past = (np.cumsum(met, axis=0) - np.cumsum(1 - met[::-1], axis=0)[::-1]) / DEPTHS
    solid = (0.05 * wet + airless_lung(dice, shift)) * consolidated
    solid = solid + wet * dice(0, 0.3) * ridge(lung, 0.012) * patchy(dice)
    echo = (in_lung * solid + (1 - in_lung) * fluid(dice, chest)) * (1 - met)
    echo = echo + air_beyond(dice, past, shredded=consolidated) * met[-1:]
    masks[EFFUSION] = (lung > 0) & (dome > 0) & (met < 0.5)
    masks[CONSOLIDATION] = (lung < 0) & (dome > 0) & (met < 0.5) & consolidated
    first_air = (1 - met).sum(0, keepdims=True) / DEPTHS
    return echo, edge((first_air - chest.pleura - 0.015) / 0.005)


def _with_kidney(dice: Dice, probe: Probe, shift: float, x: float, y: float) -> Floats:
    """Its dark cortex, and the gallbladder or a vein, are no effusion."""
    echo = solid_organ(dice, shift) + dice(0, 0.06)
    if dice.chance(0.3):
        kidney = oval(dice, probe, x + dice(0, 0.2), y + dice(0.05, 0.25), dice(0.15, 0.28), 0.12)
        echo = echo * (1 - dice(0.2, 0.6) * edge(-kidney / 0.01))
        echo = echo + dice(0.1, 0.4) * (
            ridge(kidney, 0.01) + edge((-kidney - 0.07) / 0.01)
        ) * patchy(dice)
    if dice.chance(0.25):  # Fat and gas, further from the diaphragm.
        bowel = oval(dice, probe, x + dice(0, 0.3), y + dice(-0.1, 0.2), dice(0.08, 0.25), 0.12)
        echo = echo + dice(0.15, 0.5) * edge(-bowel / 0.02) * np.exp(0.5 * dice.field(40, 20))
    if dice.chance(0.15):
        vessel = oval(dice, probe, x - dice(0, 0.2), y, dice(0.03, 0.12), dice(0.02, 0.05))
        echo = echo * edge(vessel / 0.006)
    return echo


def neighbour(dice: Dice, probe: Probe, chest: Chest, time_s: float) -> Patch:
    """The heart's chambers are as black as an effusion, and bowel is as flecked as solid lung."""
    airless = edge((RAY - dice(-0.4, 0.6) - dice(0, 0.15) * chest.breath) / dice(0.04, 0.15))
    under = edge(chest.below / 0.01)
    echo = (heart if dice.chance(0.5) else abdomen)(dice, probe, time_s) * dice(0.4, 1.3)
    echo = np.roll(echo, dice.count(0, 45), axis=1)
    return Patch(airless, echo * under + chest.echo * (1 - under), {}, dice(0.5, 1))
