"""Scanner screens with depth rulers of many styles, and the truth about their scale."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw

from inference.arrays import Floats, Picture
from inference.simulator.dice import Dice
from inference.simulator.probe import Probe
from inference.simulator.screens import INKS, SIZES, Lettering

PLACE_ODDS = {"beside": 0.3, "screen_edge": 0.2, "over_fan": 0.2, "cut_fan": 0.2, "fan_edge": 0.1}
MARK_ODDS = {"dashes": 0.4, "dots": 0.3, "spine": 0.25, "none": 0.05}
# The last two state a depth in place of numerals. "no_ticks" draws nothing else.
NUMBERING_ODDS = {
    "cm": 0.42,
    "decimal": 0.08,
    "unit_last": 0.17,
    "mm": 0.1,
    "stated": 0.18,
    "no_ticks": 0.05,
}
READOUTS = ("MI 0.7", "TIS 0.2", "Gain 54", "Lung", "28 Hz", "DR 60", "3.5 MHz", "+ 1.37 cm")
ACROSS, DOWN = np.eye(2)
FINE = 3  # Ticks are drawn this much larger and then shrunk, to fall between pixels.


@dataclass(frozen=True)
class RulerStyle:
    place: str
    marks: str
    numbering: str
    depth_cm: float
    side: int  # -1 for left

    @classmethod
    def roll(cls, dice: Dice, probe: Probe) -> "RulerStyle":
        place = dice.weighted(PLACE_ODDS)
        numbering = dice.weighted(NUMBERING_ODDS)
        if probe.kind == "linear":
            depth_cm = dice.count(5, 16) / 2
            place = {"cut_fan": "over_fan", "fan_edge": "beside"}.get(place, place)
        else:
            depth_cm = dice.count(6, 22)
        marks = dice.weighted(MARK_ODDS)
        if numbering == "stated" and marks == "none":
            numbering = "no_ticks"
        return cls(place, marks, numbering, depth_cm, 1 if dice.chance(0.6) else -1)


class RulerScreen:
    """`mm_per_px` is the true scale. The probe must show its whole fan."""

    def __init__(
        self,
        seed: int,
        probe: Probe,
        lettering: Lettering,
        style: RulerStyle | None = None,
        size: tuple[int, int] | None = None,
    ) -> None:
        self._dice = dice = Dice(seed, 30)
        self._probe, self._lettering = probe, lettering
        self.style = style or RulerStyle.roll(dice, probe)
        self.size = width, height = size or SIZES[dice.count(0, len(SIZES) - 1)]
        self._text_px = max(min(width, height) * dice(0.02, 0.036), 11)
        self._ink = INKS[dice.count(0, len(INKS) - 1)] if dice.chance(0.8) else (165, 165, 165)

        _, top, across, down = probe.window
        room = width * (dice(1.0, 1.2) if self.style.place == "cut_fan" else dice(0.55, 0.72))
        self._depth_px = min(room / across, (height - 6 * self._text_px) * dice(0.8, 0.98) / down)
        self._panel = round(across * self._depth_px), round(down * self._depth_px)
        self._corner = (width - self._panel[0]) // 2, round(self._text_px * dice(3, 3.8))
        self._skin = np.array([width / 2, self._corner[1] - top * self._depth_px])
        self.mm_per_px = 10 * self.style.depth_cm / self._depth_px
        self.numeral_boxes: list[tuple[float, float, float, float]] = []
        self._opacity = self._draw()[..., None] / 255

    def placed(self, picture: Picture) -> Picture:
        """A picture of the probe's window, where it lies on the screen."""
        panel = cv2.resize(picture, self._panel)
        move = np.array([(1, 0, self._corner[0]), (0, 1, self._corner[1])], float)
        return cv2.warpAffine(panel, move, self.size)

    def frames(self, pictures: Sequence[Picture]) -> Iterator[Picture]:
        """Put each grey picture of the beam on the screen."""
        where = np.nonzero(self._opacity[..., 0])
        opacity = self._opacity[where]
        for picture in pictures:
            screen = cv2.cvtColor(self.placed(picture), cv2.COLOR_GRAY2RGB)
            screen[where] = screen[where] * (1 - opacity) + opacity * self._ink
            yield screen

    def _line(self) -> tuple[Floats, Floats, int]:
        """The ruler's zero, a centimetre along it, and the side that its numerals are on."""
        dice, style, unit = self._dice, self.style, self._text_px
        centimetre, outwards = 10 / self.mm_per_px, style.side if dice.chance(0.6) else -style.side
        if style.place == "fan_edge":
            angle, radius = style.side * self._probe.half_angle, self._probe.radius * self._depth_px
            ray = np.array([np.sin(angle), np.cos(angle)])
            zero = self._skin + radius * (ray - (0, 1)) + (style.side * unit * 0.7, 0)
            return zero, ray * centimetre, style.side
        half = self._panel[0] / 2
        out, numerals = {
            "beside": (half + unit * (0.8 if outwards == style.side else 3.4), outwards),
            "over_fan": (half * dice(0.8, 0.95), -style.side),
        }.get(style.place, (self.size[0] / 2 - dice(2, 10), -style.side))
        return self._skin + style.side * out * ACROSS, centimetre * DOWN, numerals

    def _steps_cm(self) -> tuple[float, float]:
        """From tick to tick, and from numeral to numeral."""
        depth, centimetre = self.style.depth_cm, 10 / self.mm_per_px
        choices = [(0.2, 1), (0.25, 1), (0.5, 1), (0.5, 2), (1, 1), (1, 2), (1, 5), (0.5, 5)]
        fitting = [
            (tick, numeral)
            for tick, numeral in choices
            if tick * centimetre > 8 and numeral * centimetre > 1.4 * self._text_px
            if depth >= max(2 * numeral, 5 * tick)
        ] or [(1, 2)]
        return fitting[self._dice.count(0, len(fitting) - 1)]

    def _draw(self) -> Picture:
        image = Image.new("L", (self.size[0] * FINE, self.size[1] * FINE))
        numerals = [] if self.style.numbering == "no_ticks" else self._draw_ticks(image)
        image = image.reduce(FINE)
        draw, font = ImageDraw.Draw(image), self._lettering.sized(self._text_px * 0.9)
        for text, (x, y), anchor in numerals:
            draw.text((x, y), text, 255, font, anchor=anchor)
            self.numeral_boxes.append(draw.textbbox((x, y), text, font, anchor=anchor))
        self._draw_readouts(draw)
        return np.array(image)

    def _draw_ticks(self, image: Image.Image) -> list[tuple[str, Floats, str]]:
        dice, style, draw = self._dice, self.style, ImageDraw.Draw(image)
        (zero, centimetre, side), (tick_cm, numeral_cm) = self._line(), self._steps_cm()
        short = self._text_px * dice(0.25, 0.5)
        long, pen = short * dice(1, 2), max(self._text_px * dice(0.05, 0.12), 1)
        gap, rise = self._text_px * dice(0.2, 0.6), self._text_px * max(dice(-0.5, 0.3), 0)
        first = dice.count(0, 1) * numeral_cm
        if style.marks == "spine" and style.place != "fan_edge":
            ends = np.array([zero, zero + style.depth_cm * centimetre]) * FINE
            draw.line(ends.ravel().tolist(), 255, round(pen * FINE))
        numerals = []
        for depth in np.round(np.arange(0, style.depth_cm + 0.01, tick_cm), 2).tolist():
            at, is_major = zero + depth * centimetre, depth % numeral_cm == 0
            if style.marks == "dots":
                draw.circle((at * FINE).tolist(), (pen / 2 + 0.7) * (1 + is_major / 2) * FINE, 255)
            elif style.marks != "none":
                ends = np.array([at, at + side * (long if is_major else short) * ACROSS]) * FINE
                draw.line(ends.ravel().tolist(), 255, round(pen * FINE))
            if is_major and depth >= first and style.numbering != "stated":
                text = self._numeral(depth, is_last=depth + numeral_cm > style.depth_cm)
                where = at + side * (long + gap) * ACROSS - rise * DOWN
                numerals.append((text, where, "lm" if side > 0 else "rm"))
        if dice.chance(0.5):  # The focus.
            at = zero + dice(0.2, 0.7) * style.depth_cm * centimetre - (side * short, 0)
            draw.regular_polygon((*(at * FINE), short * FINE), 3, -90 * side, 255)
        return numerals

    def _numeral(self, depth_cm: float, *, is_last: bool) -> str:
        written = {
            "decimal": f"{depth_cm:.1f}",
            "unit_last": f"{depth_cm:g}{'cm' * is_last}",
            "mm": f"{depth_cm * 10:g}",
        }
        return written.get(self.style.numbering, f"{depth_cm:g}")

    def _draw_readouts(self, draw: ImageDraw.ImageDraw) -> None:
        """Opposite the ruler, as far down as the beam leaves room."""
        dice, style, unit = self._dice, self.style, self._text_px
        font, (width, _) = self._lettering.sized(unit * 0.9), self.size
        draw.text((width * dice(0.02, 0.3), unit * 0.4), self._lettering.name, 255, font)
        lines = [str(each) for each in dice.rng.permutation(READOUTS)[: dice.count(2, 6)]]
        depth = style.depth_cm
        forms = (f"{depth:g} cm", f"{depth:.1f}cm", f"Depth {depth:g} cm", f"D: {depth * 10:g}mm")
        is_stated = style.numbering in ("stated", "no_ticks") or dice.chance(0.4)
        stated = forms[dice.count(0, len(forms) - 1)] if is_stated else ""
        x, anchor = (4, "lt") if style.side > 0 else (width - 4, "rt")
        for row, line in enumerate(lines):
            if draw.textlength(line, font) + 14 < self._corner[0]:
                draw.text((x, self._corner[1] + unit * (1 + 1.3 * row)), line, 255, font, anchor)
        foot = self._corner[1] + self._panel[1] + unit * 0.7
        left = (width - draw.textlength(stated, font)) * dice(0.02, 0.98)
        draw.text((left, foot), stated, 255, font)
