"""The chest wall: layers of fat and muscle, ribs, and the pleural line under them."""

from dataclasses import dataclass, replace

import numpy as np

from inference.arrays import Floats
from inference.simulator.dice import DEPTH, RAY, Dice, edge, ridge, warp
from inference.simulator.probe import Probe


@dataclass(frozen=True)
class Chest:
    echo: Floats  # (depth, ray): the wall's own picture
    pleura: Floats  # (1, ray): depth of the pleural line
    window: Floats  # (1, ray): the sound that gets past the ribs, 0 to 1
    square_on: Floats  # (1, ray): how squarely the sound meets the pleura, 0 to 1
    breath: float  # -1 to 1
    ribs: Floats  # (1, ray): the share of sound that ribs stop

    @property
    def below(self) -> Floats:
        return DEPTH - self.pleura


def layers(dice: Dice, rows: Floats) -> Floats:
    """Fat and muscle with bright fascia, lying along lines of equal `rows`."""
    muscle = dice(0.1, 0.35) * dice.field(dice(18, 60), dice(3, 9))
    fibres = dice(0.08, 0.25) * dice.field(dice(60, 130), dice(8, 26))
    fascia = np.maximum(dice.field(dice(50, 120), dice(3, 10)) - dice(0.5, 1.3), 0)
    texture = dice(0.2, 0.45) * np.exp(muscle + fibres) + dice(0.05, 0.4) * fascia
    return warp(texture, rows + dice(0, 0.012) * dice.field(8, 5), RAY)


def chest_wall(dice: Dice, probe: Probe, time_s: float, *, thin: bool = False) -> Chest:
    breath = float(np.sin(2 * np.pi * time_s / dice(2.2, 4.5) + dice(0, 7)))
    thickness = dice(0.08, 0.24 if thin else 0.38)
    if probe.kind == "linear":
        thickness = dice(0.14, 0.55)
    # Seen from a fan, a flat pleura is nearest on the ray that meets it squarely.
    nearest = dice(-0.9, 0.9) * dice(0, 1)
    flatness = dice(0.2, 1.1) * (probe.radius + thickness)
    bow = flatness * (1 / np.cos((RAY - nearest) * probe.half_angle) - 1)
    tilt = dice(-0.3, 0.3) * dice(0, 1) * thickness * RAY
    pleura = thickness + np.minimum(bow, 0.3) + tilt + dice(0, 0.004) * dice.line(6)
    pleura = pleura + dice(0, 0.005) * breath
    square_on = ridge(RAY - nearest * 0.8 - dice(-0.15, 0.15), dice.log(0.15, 1.1))

    echo = layers(dice, DEPTH / pleura * thickness)
    echo = echo * np.exp(-DEPTH / pleura * dice(0, 0.9))
    window: Floats = np.ones_like(RAY)
    if dice.chance(0.82):
        pitch, offset = dice(0.7, 1.7), dice(-0.5, 0.5) + dice(0, 0.03) * breath
        half_width, softness = pitch * dice(0.12, 0.3), dice(1.6, 4)
        rise, cortex = dice(0.12, 0.45), max(dice(-0.25, 0.5), 0)
        blur = dice(0.01, 0.06)
        for place in (-1.5, -0.5, 0.5, 1.5):
            across = (RAY - offset - place * pitch) / (half_width * dice(0.8, 1.25))
            shadow = ridge(across, 1, softness) * min(dice(0.5, 1.15), 1)
            top = DEPTH - pleura * (1 - rise * (1 - 0.6 * np.minimum(across**2, 1.6)))
            echo = echo * (1 - shadow * edge(top / blur)) + cortex * shadow * ridge(top, 0.009)
            window = window * (1 - shadow)
    contact = ridge(RAY - dice(-0.3, 0.3), dice.log(0.55, 3), dice(2, 4))
    echo = echo * contact ** dice(0, 1)
    return Chest(echo, pleura, window * contact, square_on, breath, 1 - window)


def other_build(dice: Dice, chest: Chest) -> Chest:
    """Dark muscle and cartilage under bright fascia, which must not pass for fluid or solid lung."""
    echo, share = chest.echo, DEPTH / chest.pleura + dice(0, 0.06) * dice.field(3, 5)
    for _ in range(max(dice.count(-1, 2), 0)):
        middle, half = dice(0.25, 0.85), dice(0.05, 0.2)
        band = ridge(share - middle + dice(-0.2, 0.2) * RAY, half, 4)
        band = band * ridge(RAY - dice(-0.7, 0.7), dice.log(0.25, 3), 4)
        fascia = 4 * band * (1 - band) * dice(0, 0.25) * np.exp(0.4 * dice.line(10))
        echo = echo * (1 - dice(0.3, 0.8) * band) + fascia * (1 - chest.ribs)
    if dice.chance(0.4):  # Lobules of fat, flecked as solid lung is.
        flecks = dice(0.2, 0.55) * dice.field(dice(35, 80), dice(16, 45))
        flecks = warp(flecks, DEPTH + dice(-0.2, 0.2) * RAY, RAY)
        echo = echo * np.exp(flecks * edge(2 * dice.field(4, 4) + dice(-1, 1)))
    if dice.chance(0.4):  # A bright lining, which makes the pleural line look thick.
        lining = ridge(chest.below, dice.log(0.01, 0.04)) * np.exp(0.35 * dice.field(50, 22))
        echo = echo + dice(0.05, 0.4) * lining * chest.window
    echo, pleura = echo * dice.log(0.6, 1.5), chest.pleura
    if dice.chance(0.35):  # The probe is rocked, so that the wall thickens to one side.
        stretch = np.exp(dice(-0.55, 0.55) * RAY + dice(-0.45, 0.1) + dice(0, 0.06) * dice.line(5))
        stretch = np.minimum(stretch, 0.75 / pleura)
        echo, pleura = warp(echo, np.minimum(DEPTH / stretch, 1), RAY), pleura * stretch
    return replace(chest, echo=echo, pleura=pleura)
