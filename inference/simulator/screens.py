"""Fake scanner screens around a beam, with names burned in and the truth about where."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inference.arrays import Mask, Picture
from inference.simulator.dice import Dice

SIZES = ((640, 480), (800, 600), (960, 720), (1024, 768), (1280, 720), (720, 1280), (592, 1184))
INKS = ((255, 255, 255), (200, 200, 200), (255, 230, 60), (90, 220, 255), (110, 255, 130))
BANNERS = ((28, 52, 92), (45, 45, 48), (20, 70, 70), (225, 228, 232))
SETTINGS = ("MI 0.7", "TIS 0.2", "Gain 54", "Lung", "C5-2", "28 Hz", "DR 60", "12.0 cm", "THI")
SMALL_PX, FAINT_OPACITY = (9, 12), (0.2, 0.4)
Colour = tuple[int, int, int]


@dataclass(frozen=True)
class Lettering:
    name: str
    font: Path | None = None  # None is Pillow's own, which has Latin letters only.

    def sized(self, height_px: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
        if self.font:
            return ImageFont.truetype(self.font, height_px)
        return ImageFont.load_default(height_px)


class Screen:
    """`beam` is the true beam on the screen; `name_boxes` are where the name is written."""

    def __init__(
        self,
        seed: int,
        beam: Mask,
        lettering: Lettering,
        *,
        layout: Literal["single", "dual", "m_mode"] = "single",
        # Where a second copy of the name goes: on the beam, or on a notification that slides in.
        intrusion: Literal["label", "brief_label", "notification"] | None = None,
        size: tuple[int, int] | None = None,
        subtle: Literal["small", "faint"] | None = None,  # how a label on the beam is written
    ) -> None:
        self._dice = dice = Dice(seed, 10)
        self._lettering, self._layout, self._intrusion = lettering, layout, intrusion
        self._subtle = subtle
        self.size = width, height = size or SIZES[dice.count(0, len(SIZES) - 1)]
        self._text_px = max(min(width, height) * dice(0.022, 0.042), 11)
        self._ink = self._pick(INKS)
        self.name_boxes: list[tuple[int, int, int, int]] = []
        self.marker_side = "left" if dice.chance(0.7) else "right"

        room = width * dice(0.55, 0.74), (height - 7 * self._text_px) * dice(0.8, 0.98)
        if layout != "single":
            room = (width * 0.4, room[1]) if layout == "dual" else (room[0], room[1] * 0.4)
        zoom = min(room[0] / beam.shape[1], room[1] / beam.shape[0])
        self._panel = round(beam.shape[1] * zoom), round(beam.shape[0] * zoom)
        self._left = round((width - self._panel[0]) / 2 + width * dice(-0.02, 0.02))
        self._top = round(self._text_px * dice(3.6, 4.4))
        if layout == "dual":
            self._left = round(width / 2 - self._panel[0] - width * dice(0, 0.02))
        self._inside = cv2.resize(beam.astype(np.uint8) * 255, self._panel) > 127
        self.beam = np.zeros((height, width), bool)
        self.beam[self._place(self._left)] = self._inside
        self._backdrop = self._draw_backdrop()
        self._overlay = self._draw_intrusion()
        self._onset = dice(0.1, 0.7)

    def frames(self, pictures: Sequence[Picture]) -> Iterator[Picture]:
        """Put each grey or RGB picture of the beam on the screen."""
        for index, picture in enumerate(pictures):
            screen = self._backdrop.copy()
            self._paste(screen, picture, self._left)
            if self._layout == "dual":
                self._paste(
                    screen, pictures[0][:, ::-1], self.size[0] - self._left - self._panel[0]
                )
            elif self._layout == "m_mode":
                self._sweep(screen, pictures, index)
            if self.intrudes(index, len(pictures)):
                overlay = self._overlay
                if self._intrusion == "notification" and not self.intrudes(
                    index - 1, len(pictures)
                ):
                    overlay = np.roll(overlay, -round(self._text_px), axis=0)
                left, top, width, height = cv2.boundingRect(np.ascontiguousarray(overlay[..., 3]))
                where = np.s_[top : top + height, left : left + width]
                alpha = overlay[where][..., 3:] / 255
                screen[where] = screen[where] * (1 - alpha) + overlay[where][..., :3] * alpha
            yield screen

    def intrudes(self, index: int, count: int) -> bool:
        if self._intrusion in (None, "label"):
            return self._intrusion == "label"
        first = int(self._onset * count)
        return first <= index < first + (3 if self._intrusion == "brief_label" else 6)

    def _pick(self, colours: Sequence[Colour]) -> Colour:
        return colours[self._dice.count(0, len(colours) - 1)]

    def _place(self, left: int) -> tuple[slice, slice]:
        return np.s_[self._top : self._top + self._panel[1], left : left + self._panel[0]]

    def _paste(self, screen: Picture, picture: Picture, left: int) -> None:
        panel = cv2.resize(picture, self._panel).reshape(*self._inside.shape, -1)
        np.copyto(screen[self._place(left)], panel, where=self._inside[..., None])

    def _sweep(self, screen: Picture, pictures: Sequence[Picture], index: int) -> None:
        top, (width, height) = self._top + self._panel[1] + 12, self.size
        lines = np.stack([each[:, each.shape[1] // 2] for each in pictures], 1)
        size = round(width * 0.8), round(height - top - 3 * self._text_px)
        strip = cv2.resize(np.roll(lines, -index, 1), size).reshape(size[1], size[0], -1)
        screen[top : top + size[1], width // 10 : width // 10 + size[0]] = strip

    def _write_name(
        self,
        draw: ImageDraw.ImageDraw,
        x: float,
        y: float,
        ink: tuple[int, ...],
        size_px: float = 0,
    ) -> None:
        name, font = self._lettering.name, self._lettering.sized(size_px or self._text_px)
        draw.text((x, y), name, ink, font, anchor="lt")
        left, top, right, bottom = map(round, draw.textbbox((x, y), name, font, anchor="lt"))
        self.name_boxes.append((left, top, right, bottom))

    def _draw_backdrop(self) -> Picture:
        dice, unit, (width, height) = self._dice, self._text_px, self.size
        image = Image.new("RGB", self.size, (dice.count(8, 24),) * 3 if dice.chance(0.15) else 0)
        draw, font, ink = ImageDraw.Draw(image), ImageFont.load_default(unit * 0.85), self._ink
        if dice.chance(0.5):
            banner = self._pick(BANNERS)
            draw.rectangle((0, 0, width, unit * 2.2), banner)
            ink = (20, 20, 20) if min(banner) > 128 else ink
        at_top = dice.chance(0.75)
        y = unit * 0.5 if at_top else height - unit * 1.8
        self._write_name(draw, width * dice(0.01, 0.3), y, ink if at_top else self._ink)
        draw.text((width - 6, unit * 0.5), "14 Mar 2031 09:41", ink, font, anchor="rt")

        right, bottom = self._left + self._panel[0], self._top + self._panel[1]
        for row in range(dice.count(2, len(SETTINGS))):
            if draw.textlength(SETTINGS[row], font) + 14 < self._left:
                draw.text((4, self._top + unit * (3 + 1.3 * row)), SETTINGS[row], self._ink, font)
        if self._layout == "single":
            for tick in np.linspace(self._top, bottom, dice.count(6, 15)):
                draw.line((right + unit * 0.7, tick, right + unit * 1.1, tick), self._ink, 2)
        if dice.chance(0.5):
            for row in range(height // 4):
                grey = (255 - 255 * row // (height // 4),) * 3
                draw.line((width - unit * 1.1, self._top + row, width - 6, self._top + row), grey)
        skin = np.flatnonzero(self._inside[: max(self._panel[1] // 25, 2)].any(0)) + self._left
        x = skin[0] - unit * 1.2 if self.marker_side == "left" else skin[-1] + unit * 1.2
        draw.circle((x, self._top - unit * 0.4), unit * 0.45, self._pick(INKS[2:]))
        return np.array(image)

    def _draw_intrusion(self) -> Picture:
        dice, unit = self._dice, self._text_px
        image = Image.new("RGBA", self.size)
        draw = ImageDraw.Draw(image)
        length = draw.textlength(self._lettering.name, self._lettering.sized(unit))
        x = self._left + self._panel[0] * dice(0.4, 0.6) - length / 2
        y = self._top + self._panel[1] * dice(0.15, 0.8)
        if self._intrusion == "notification":
            y, is_light = self._top + self._panel[1] * dice(0.05, 0.2), dice.chance(0.5)
            card = (240, 240, 242, 245) if is_light else (50, 50, 55, 245)
            draw.rounded_rectangle((12, y - 2 * unit, self.size[0] - 12, y + 2 * unit), unit, card)
            self._write_name(draw, x, y, (15, 15, 15) if is_light else (250, 250, 250))
        elif self._intrusion and self._subtle == "small":
            self._write_name(draw, x, y, self._ink, dice(*SMALL_PX))
        elif self._intrusion and self._subtle == "faint":
            self._write_name(draw, x, y, (255, 255, 255, round(255 * dice(*FAINT_OPACITY))))
        elif self._intrusion:
            self._write_name(draw, x, y, self._ink)
        return np.array(image)
