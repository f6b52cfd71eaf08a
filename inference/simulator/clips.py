"""Moving clips, and single frames for training, each with exact labels."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from inference.arrays import Floats, Mask, Picture
from inference.runtime.signs import B_LINES, MASKS
from inference.runtime.subjects import LUNG, NO_CONTACT, NOT_LUNG
from inference.simulator import not_lung, thorax
from inference.simulator.dice import RAY, Dice, edge
from inference.simulator.machine import display
from inference.simulator.probe import Probe, ScanConverter
from inference.simulator.scene import Scene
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
    masks: Mask  # (masks, height, width), in the order of MASKS
    visible_rays: Mask  # from left to right, those on which the pleural line is seen
    b_line_rays: Mask

    @property
    def b_lines(self) -> Mask:
        """The pixels that B-lines run through."""
        return self.mask(B_LINES)

    def mask(self, name: str) -> Mask:
        found: Mask = self.masks[MASKS.index(name)]
        return found


class SimulatedClip:
    """The same seed gives the same clip. `aim` steers the B-line grade; the labels are measured.

    `signs` may hold "effusion" and "consolidation". If it is empty the chest has neither, and if it
    is None they are left to chance.
    """

    def __init__(
        self,
        seed: int,
        kind: str = PARENCHYMAL,
        *,
        aim: int = 0,
        signs: Collection[str] | None = None,
        slides: bool = True,
        probe: str | None = None,
        height_px: int = 352,
        cropped: bool = False,
    ) -> None:
        dice = Dice(seed, 0)
        rolled = dice.weighted(PROBE_ODDS[kind])
        self.seed, self.kind, self.aim = seed, kind, aim
        self.signs, self.slides = signs, slides
        self.probe = Probe.roll(dice, probe or rolled, cropped=cropped)
        *_, width, height = self.probe.window
        self._draw = ScanConverter(self.probe, round(height_px * width / height / 2) * 2, height_px)
        self._mirror = -1 if dice.chance(0.5) else 1
        self.beam: Mask = self._draw.beam

    def frames(self, count: int, fps: float = 25) -> Iterator[SimulatedFrame]:
        return (self.frame(index / fps) for index in range(count))

    def frame(self, time_s: float) -> SimulatedFrame:
        dice, flicker = Dice(self.seed, 1), Dice(self.seed, 2, round(time_s * 1000))
        motion: float | Floats = float(np.sin(time_s))
        scene = None
        if self.kind == NO_CONTACT:
            echo = not_lung.in_air(dice)
        elif self.kind == NOT_LUNG:
            scenes = not_lung.SCENES[self.probe.kind]
            echo = scenes[dice.count(0, len(scenes) - 1)](dice, self.probe, time_s)
        else:
            scene = self._thorax(dice, time_s)
            echo, motion = scene.echo, scene.chest.breath * self.slides
            if self.signs is not None:  # The wall rests while the lung slides under it.
                motion = motion * 4 * edge(scene.chest.below / 0.005)
        brightness = display(Dice(self.seed, 3), flicker, echo, motion)
        picture = (self._draw(brightness[:, :: self._mirror]) * 255).round().astype(np.uint8)
        if scene is None:
            masks, rays = np.zeros((len(MASKS), *picture.shape), bool), np.zeros(RAY.size, bool)
            return SimulatedFrame(picture, self.kind, Label(), None, masks, rays, rays)
        masks = self._draw.masks(scene.masks()[..., :: self._mirror])
        visible, b_lines = scene.visible[0, :: self._mirror], scene.b_lines[0, :: self._mirror]
        share = float(b_lines.sum() / max(visible.sum(), 1))
        coverage = share if self.kind == PARENCHYMAL else None
        label = Label(self.kind, None if coverage is None else coverage_grade(coverage))
        return SimulatedFrame(picture, LUNG, label, coverage, masks, visible, b_lines)

    def _thorax(self, dice: Dice, time_s: float) -> Scene:
        probe = self.probe if self._mirror == 1 else self.probe.mirrored
        how = {"at_base": self.kind == PLEURAL, "slides": self.slides}
        if self.signs is None:
            return thorax.by_chance(dice, probe, time_s, self.aim, **how)
        return thorax.with_signs(dice, probe, time_s, self.aim, self.signs, **how)
