"""Patches of simulated tissue with words and clutter on them, and the truth about the words."""

import cv2
import numpy as np

from inference.anonymise.survey import brightness, resized
from inference.arrays import Floats, Mask, Picture
from inference.runtime.subjects import NO_CONTACT, NOT_LUNG
from inference.simulator import clutter
from inference.simulator.clips import SimulatedClip
from inference.simulator.dice import Dice
from inference.simulator.words import made_up_line
from inference.tasks.scales import PARENCHYMAL, PLEURAL

HEIGHT, WIDTH = 80, 128
LEAST_CONTRAST = 28


class LetteredPatches:
    """Drawing beams and words is slow, so each patch mixes some from a stock."""

    def __init__(self, seed: int, beams: int = 1200, lines: int = 12_000) -> None:
        self._dice = dice = Dice(seed, 30)
        self._beams = [self._beam(seed * beams + index) for index in range(beams)]
        self._lines = [made_up_line(dice, round(8 * 5 ** dice(0, 1) ** 1.6)) for _ in range(lines)]

    def patch(self) -> tuple[Picture, Mask]:
        """A grey picture, and the boxes of its words as a mask."""
        dice, truth = self._dice, np.zeros((HEIGHT, WIDTH), np.uint8)
        picture = self._cluttered(self._tissue())
        for _ in range(dice.weighted({0: 0.4, 1: 0.3, 2: 0.2, 3: 0.1})):
            self._write(picture, truth)
        return self._exported(picture), truth

    def _beam(self, seed: int) -> Picture:
        dice = self._dice
        kind = dice.weighted({PARENCHYMAL: 0.5, PLEURAL: 0.25, NOT_LUNG: 0.22, NO_CONTACT: 0.03})
        clip = SimulatedClip(seed, kind, aim=dice.count(0, 3), height_px=round(dice.log(130, 600)))
        return np.pad(clip.frame(0).picture, ((16, 8), (32, 32)))

    def _tissue(self) -> Picture:
        dice = self._dice
        beam = self._beams[dice.count(0, len(self._beams) - 1)]
        top = int((len(beam) - HEIGHT) * dice(0, 1) ** 1.5)  # The near field is the busiest.
        left = dice.count(0, max(beam.shape[1] - WIDTH, 0))
        grey = cv2.resize(beam[top : top + HEIGHT, left : left + WIDTH], (WIDTH, HEIGHT))
        inside = grey > 0
        grey = cv2.convertScaleAbs(grey, None, dice.log(0.4, 1.7), dice(0, 60) * dice.chance(0.4))
        if dice.chance(0.45):
            grey = clutter.with_specks(dice, grey)
        if dice.chance(0.25):
            grey = clutter.shadowed(dice, grey)
        if dice.chance(0.2):  # Weak echoes are cut to black, which leaves ragged edges.
            ragged = grey + dice.log(1, 10) * clutter.noise(
                dice, grey.shape, dice.log(1.5, 8), dice.log(1, 4)
            )
            grey = grey * (ragged > np.quantile(grey[::8, ::8], dice(0.1, 0.9)))
        if dice.chance(0.55):
            down = dice.log(1, 5)
            grey = clutter.speckled(dice, grey, down * dice.log(0.7, 6), down, dice(0.1, 0.85))
        if dice.chance(0.15):  # compressed once already, and perhaps enlarged since
            grey = cv2.resize(
                _jpeg(resized(grey, dice.log(0.4, 1)), dice.count(10, 60)), (WIDTH, HEIGHT)
            )
        if dice.chance(0.35):
            grey = clutter.sharpened(grey, dice.log(0.5, 3.5), dice.log(0.7, 2.5))
        return grey * inside if dice.chance(0.8) else grey

    def _cluttered(self, grey: Picture) -> Picture:
        dice = self._dice
        if dice.chance(0.1):
            grey = brightness(clutter.with_flow(dice, grey))
        if dice.chance(0.06):  # a banner, a card, or the bare screen
            grey[dice.count(0, 30) * dice.chance(0.5) :] = dice(0, 255) * dice.chance(0.7)
        for _ in range(dice.weighted({0: 0.55, 1: 0.3, 2: 0.15})):
            ends, ink = dice.rng.random((2, 2)) * (WIDTH, HEIGHT), (min(dice.count(90, 330), 255),)
            if dice.chance(0.3):
                clutter.draw_calipers(dice, grey, ends, ink)
            elif dice.chance(0.3):
                clutter.draw_ecg(dice, grey, ends[0, 1], ink, round(ends[0, 0]))
            else:
                clutter.draw_furniture(dice, grey, ends, ink)
        return grey

    def _write(self, picture: Picture, truth: Mask) -> None:
        dice = self._dice
        line = self._lines[dice.count(0, len(self._lines) - 1)]
        if dice.chance(0.15):  # Screens are mirrored, and filmed upside down or sideways.
            line = np.rot90(line[:, :: -1 if dice.chance(0.3) else 1], dice.count(0, 3))
        line = np.pad(line[: HEIGHT - 2, : WIDTH - 2], 1)
        top, left = dice.count(0, HEIGHT - len(line)), dice.count(0, WIDTH - line.shape[1])
        where = np.s_[top : top + len(line), left : left + line.shape[1]]
        if truth[where].any():
            return
        behind, ink = picture[where].astype(np.float32), line.astype(np.float32) / 255
        level = self._ink_level(behind)
        if dice.chance(0.1):  # an outline
            behind += cv2.dilate(ink, np.ones((3, 3))) * (255 * (level < behind.mean()) - behind)
        picture[where] = behind + ink * (level - behind)
        truth[where][1:-1, 1:-1] = 1

    def _ink_level(self, behind: Floats) -> float:
        """Often faint, but never lost in the grain: such a word would teach that grain is text."""
        dice, ground = self._dice, float(behind.mean())
        grain = float((behind - cv2.blur(behind, (7, 7))).std())
        contrast = max(dice.log(LEAST_CONTRAST, 400), LEAST_CONTRAST + 3.5 * grain)
        has_room = 255 - ground > min(contrast, 50 + 2 * grain)
        is_dark = not has_room or (ground > contrast and dice.chance(0.25))
        return float(np.clip(ground - contrast if is_dark else ground + contrast, 0, 255))

    def _exported(self, picture: Picture) -> Picture:
        dice = self._dice
        if dice.chance(0.35):
            picture = cv2.GaussianBlur(picture, (0, 0), dice(0.4, 0.85))
        if dice.chance(0.15):
            picture = clutter.sharpened(picture, dice.log(0.5, 2.5), dice.log(0.7, 2))
        return _jpeg(picture, dice.count(25, 95)) if dice.chance(0.65) else picture


def _jpeg(grey: Picture, quality: int) -> Picture:
    packed = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))
