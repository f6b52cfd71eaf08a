"""Made-up words and numbers in many scripts and fonts. Needs fontconfig, and the fonts below."""

import string
import subprocess
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inference.arrays import Picture
from inference.simulator.dice import Dice

EUROPEAN = (
    "DejaVu Sans",
    "DejaVu Sans Mono",
    "DejaVu Serif",
    "Liberation Mono",
    "Liberation Sans",
    "Liberation Sans Narrow",
    "Liberation Serif",
    "Noto Sans",
    "Noto Serif",
)
STYLES = ("", "", "", ":bold", ":italic")


def _letters(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


# Each script's share of the words, its letters, and the fonts that have them.
SCRIPTS = (
    (36, string.ascii_lowercase + "aeiouaeinrstléüñ", (*EUROPEAN, "URW Gothic", "URW Bookman")),
    (12, string.digits * 3 + "./-:", EUROPEAN),
    (7, _letters("а", "я"), EUROPEAN),
    (5, _letters("α", "ω"), EUROPEAN),
    (17, _letters("ا", "غ") + _letters("ف", "ي") * 2, ("Noto Sans Arabic", "Noto Naskh Arabic")),
    (11, _letters("一", "龥"), ("Noto Sans CJK SC", "Noto Serif CJK SC")),
    (2, _letters("ぁ", "ん") + _letters("ァ", "ン"), ("Noto Sans CJK JP",)),
    (2, _letters("가", "힣"), ("Noto Sans CJK KR",)),
    (3, _letters("א", "ת"), ("Noto Sans Hebrew", "DejaVu Sans")),
    (3, _letters("क", "ह") + "ािीुे", ("Noto Sans Devanagari",)),
    (2, _letters("ก", "ฮ"), ("Noto Sans Thai",)),
)


@cache
def font_file(pattern: str) -> Path:
    return Path(subprocess.check_output(["fc-match", "-f", "%{file}", pattern], text=True))


def made_up_line(dice: Dice, size_px: int) -> Picture:
    """How much ink each pixel has, for two letters or more, cut to the ink."""
    shares = np.array([share for share, _, _ in SCRIPTS])
    _, letters, fonts = SCRIPTS[dice.rng.choice(len(SCRIPTS), p=shares / shares.sum())]
    words = [
        "".join(letters[at] for at in dice.rng.integers(len(letters), size=round(dice.log(2, 9))))
        for _ in range(dice.count(1, 3))
    ]
    text = str(dice.rng.choice([" ", " ", " ", ", "])).join(words)
    text = (text.upper(), text.title(), text.title(), text)[dice.count(0, 3)]
    pattern = str(dice.rng.choice(fonts)) + str(dice.rng.choice(STYLES))
    font = ImageFont.truetype(font_file(pattern), size_px)
    image = Image.new("L", (round(font.getlength(text)) + 2 * size_px, 3 * size_px))
    draw = ImageDraw.Draw(image)
    draw.fontmode = "1" if size_px > 9 and dice.chance(0.15) else "L"  # Old scanners do not smooth.
    draw.text((size_px, size_px // 2), text, 255, font)
    ink = np.asarray(image)
    left, top, width, height = cv2.boundingRect((ink > 40).astype(np.uint8))
    return ink[top : top + height, left : left + width]
