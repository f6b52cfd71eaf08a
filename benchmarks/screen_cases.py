"""Generated scanner screens with planted names, written to files as devices would write them."""

import itertools
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

from inference.media.readers import open_clip
from inference.simulator.clips import SimulatedClip
from inference.simulator.dice import DEPTHS, RAYS, Dice
from inference.simulator.probe import ScanConverter
from inference.simulator.screens import Lettering, Screen
from inference.simulator.words import font_file

FRAMES = 20
# Each name, with its language for Tesseract and the fonts that have its letters.
LATIN = ("DejaVu Sans", "DejaVu Sans Mono:bold", "Noto Serif", "Noto Sans:italic", "DejaVu Serif")
NAMES = (
    ("Quennell Marbury", "eng", LATIN),
    ("OKONKWO, ADAEZE", "eng", LATIN),
    ("Ilse Vandermolen", "eng", LATIN),
    ("THIBODEAUX^REMY", "eng", LATIN),
    ("Жукова Варвара", "rus", LATIN),
    ("Παπαδάκη Ελένη", "ell", LATIN),
    ("سلمى عبد الرحمن", "ara", ("Noto Sans Arabic", "Noto Naskh Arabic")),
    ("欧阳慧敏", "chi_sim", ("Noto Sans CJK SC", "Noto Serif CJK SC")),
)
CODECS = (
    ("libx264", "mp4", {"crf": "18", "preset": "veryfast"}),
    ("libx264", "mov", {"crf": "24", "preset": "veryfast"}),
    ("libx264", "mp4", {"crf": "30", "preset": "veryfast"}),
    ("mpeg4", "avi", {"qmin": "3", "qmax": "5"}),
    ("mjpeg", "avi", {"qmin": "4", "qmax": "4", "strict": "unofficial"}),
)


@dataclass(frozen=True)
class Case:
    seed: int
    path: Path
    name: str
    language: str
    layout: str
    intrusion: str | None
    subtle: str | None
    is_real: bool
    beam: np.ndarray
    marker_side: str
    name_boxes: list
    name_frame: int  # one on which every planted name shows


@cache
def real_clips():
    folder = os.environ.get("LUSWEB_REAL_DATA")
    return sorted(Path(folder, "blues").glob("*.mp4")) if folder else []


def beam_pictures(dice, seed, is_real):
    kind = "pleural" if dice.chance(0.25) else "parenchymal"
    clip = SimulatedClip(seed, kind, aim=dice.count(0, 3), height_px=480)
    if not is_real:
        return clip.beam, [frame.picture for frame in clip.frames(FRAMES, fps=10)]
    # A real clip's outline is unknown, so its middle is drawn into a beam whose outline is known.
    draw = ScanConverter(clip.probe, *clip.beam.shape[::-1])
    frames = [np.zeros(1)]
    while frames[0].mean() < 8:  # The middle of some clips is plain black, which is no beam at all.
        with open_clip(real_clips()[dice.count(0, len(real_clips()) - 1)]) as source:
            frames = [
                f.pixels[25:290, 90:260, 1] for f in itertools.islice(source.frames(), FRAMES)
            ]
    return clip.beam, [draw(cv2.resize(f, (RAYS, DEPTHS))).astype(np.uint8) for f in frames]


def make_case(seed, folder):
    dice = Dice(seed, 20)
    name, language, fonts = NAMES[dice.count(0, len(NAMES) - 1)]
    layout = dice.weighted({"single": 0.92, "dual": 0.04, "m_mode": 0.04})
    form = dice.weighted({"clip": 0.76, "frozen": 0.08, "still": 0.16})
    intrusions = ["label"] if form == "still" else ["label", "brief_label", "notification"]
    intrusion = str(dice.rng.choice(intrusions)) if dice.chance(0.36) else None
    subtle = ("small", None, None, "faint", None, None)[seed % 6]
    if subtle:
        intrusion = "label" if form == "still" or dice.chance(0.6) else "brief_label"
    is_real = dice.chance(0.4) and bool(real_clips())
    beam, pictures = beam_pictures(dice, seed, is_real)
    pictures = {"clip": pictures, "frozen": pictures[:1] * FRAMES, "still": pictures[:1]}[form]
    lettering = Lettering(name, font_file(fonts[dice.count(0, len(fonts) - 1)]))
    screen = Screen(seed, beam, lettering, layout=layout, intrusion=intrusion, subtle=subtle)
    frames = list(screen.frames(pictures))
    if form == "still":
        path = folder / f"{seed}.{'png' if dice.chance(0.5) else 'jpg'}"
        Image.fromarray(frames[0]).save(path, quality=dice.count(70, 95))
    else:
        codec, extension, options = CODECS[dice.count(0, len(CODECS) - 1)]
        write_video(path := folder / f"{seed}.{extension}", frames, codec, options, fps=10)
    shown = [index for index in range(len(frames)) if screen.intrudes(index, len(frames))] or [0]
    return Case(
        seed, path, name, language, layout, intrusion, subtle, is_real,
        screen.beam, screen.marker_side, screen.name_boxes, shown[len(shown) // 2],
    )  # fmt: skip


def write_video(path, frames, codec="libx264", options=None, fps=25):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=fps, options=options or {})
        for index, pixels in enumerate(frames):
            if index == 0:
                stream.height, stream.width = pixels.shape[:2]
            layout = "gray" if pixels.ndim == 2 else "rgb24"
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, layout)))
        container.mux(stream.encode())
