"""Moving clips, and single frames for training, each with exact labels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inference.arrays import Floats, Mask, Picture
from inference.runtime.subjects import LUNG, NO_CONTACT, NOT_LUNG
from inference.simulator import not_lung
from inference.simulator.chest import chest_wall
from inference.simulator.dice import DEPTH, RAY, Dice, edge
from inference.simulator.lung import VISIBLE_FROM, aerated_lung
from inference.simulator.machine import display
from inference.simulator.organs import lung_base, solid_organ
from inference.simulator.probe import Probe, ScanConverter
from inference.tasks.label import Label
from inference.tasks.scales import PARENCHYMAL, PLEURAL, coverage_grade

KINDS = (PARENCHYMAL, PLEURAL, NOT_LUNG, NO_CONTACT)
PROBE_ODDS = {
    PARENCHYMAL: {"convex": 0.7, "phased": 0.16, "linear": 0.14},
    PLEURAL: {"convex": 0.7, "phased": 0.3},
    NOT_LUNG: {"convex": 0.24, "phased": 0.3, "linear": 0.46},
    NO_CONTACT: {"convex": 0.7, "phased": 0.16, "linear": 0.14},
}


@dataclass(frozen=True)
class SimulatedFrame:
    picture: Picture  # grey
    subject: str
    label: Label  # empty where this is no chest
    coverage: float | None  # parenchymal views only
    b_lines: Mask  # the pixels that B-lines run through


class SimulatedClip:
    """The same seed gives the same clip. `aim` steers the B-line grade; the labels are measured."""

    def __init__(
        self,
        seed: int,
        kind: str = PARENCHYMAL,
        *,
        aim: int = 0,
        probe: str | None = None,
        height_px: int = 352,
        cropped: bool = False,
    ) -> None:
        dice = Dice(seed, 0)
        rolled = dice.weighted(PROBE_ODDS[kind])
        self.seed, self.kind, self.aim = seed, kind, aim
        self.probe = Probe.roll(dice, probe or rolled, cropped=cropped)
        *_, width, height = self.probe.window
        self._draw = ScanConverter(self.probe, round(height_px * width / height / 2) * 2, height_px)
        self._mirror = -1 if dice.chance(0.5) else 1
        self.beam: Mask = self._draw.beam

    def frames(self, count: int, fps: float = 25) -> Iterator[SimulatedFrame]:
        return (self.frame(index / fps) for index in range(count))

    def frame(self, time_s: float) -> SimulatedFrame:
        dice, flicker = Dice(self.seed, 1), Dice(self.seed, 2, round(time_s * 1000))
        b_lines, coverage, breath = np.zeros_like(DEPTH * RAY), None, float(np.sin(time_s))
        if self.kind == NO_CONTACT:
            echo = not_lung.in_air(dice)
        elif self.kind == NOT_LUNG:
            scenes = not_lung.SCENES[self.probe.kind]
            echo = scenes[dice.count(0, len(scenes) - 1)](dice, self.probe, time_s)
        else:
            echo, b_lines, coverage, breath = self._thorax(dice, time_s)
        brightness = display(Dice(self.seed, 3), flicker, echo, breath)
        in_chest = self.kind in (PARENCHYMAL, PLEURAL)
        coverage = coverage if self.kind == PARENCHYMAL else None
        grade = None if coverage is None else coverage_grade(coverage)
        return SimulatedFrame(
            picture=(self._draw(brightness[:, :: self._mirror]) * 255).round().astype(np.uint8),
            subject=LUNG if in_chest else self.kind,
            label=Label(self.kind, grade) if in_chest else Label(),
            coverage=coverage,
            b_lines=self._draw(b_lines[:, :: self._mirror]) > 0.5,
        )

    def _thorax(self, dice: Dice, time_s: float) -> tuple[Floats, Floats, float, float]:
        chest = chest_wall(dice, self.probe, time_s, thin=self.kind == PLEURAL)
        under = edge(chest.below / 0.005)
        aerated: Floats = np.ones_like(RAY)
        beside: Floats = np.zeros_like(RAY)
        if self.kind == PLEURAL:  # The curtain of air sweeps in with each breath.
            aerated = edge(
                (dice(-2, -0.1) + dice(0.05, 0.25) * chest.breath - RAY) / dice(0.03, 0.1)
            )
            beside = lung_base(dice, self.probe, chest) * chest.window ** dice(0, 0.7)
        elif dice.chance(0.15):  # A sliver of heart or liver at the edge is still parenchymal.
            aerated = edge((dice(0.55, 0.9) - RAY) / 0.08)
            beside = solid_organ(dice) * np.exp(dice(0, 0.6) * dice.field(12, 5))
        visible = chest.window * aerated > VISIBLE_FROM
        visible &= self.probe.shows(chest.pleura[:, :: self._mirror])[:, :: self._mirror]
        lung = aerated_lung(dice, chest, visible, self.aim)
        echo = chest.echo * (1 - under) + lung.echo * chest.window * aerated
        echo = echo + under * (1 - aerated) * beside
        coverage = float(lung.b_lines.sum() / max(visible.sum(), 1))
        return echo, under * lung.b_lines, coverage, chest.breath
