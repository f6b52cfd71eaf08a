"""The demo's simulated clips, and what is known to be in each."""

from typing import Any
from uuid import uuid5

import cv2
import numpy as np

from inference.media.encode import ClipWriter
from inference.media.readers import Frame
from inference.runtime.signs import CONSOLIDATION, EFFUSION, ORGAN, PLEURAL_LINE
from inference.simulator.clips import SimulatedClip, SimulatedFrame
from inference.simulator.screens import Lettering, Screen
from inference.tasks.scales import PARENCHYMAL, PLEURAL
from lusweb.clips.intake import add_clip
from lusweb.exams.models import Clip, Exam
from lusweb.exams.protocols import Zone
from lusweb.storage.scratch import scratch_folder

FPS, FRAMES, TRIES = 20, 60, 30
LETTERS = {"e": EFFUSION, "c": CONSOLIDATION}
COUNT_WHEN_WHITE = 10  # Lines that have merged are counted by the share that they cover.


def scan(exam: Exam, zone: Zone, wanted: str, seed: int, start_s: float) -> tuple[Clip, Any]:
    """Send one clip. With it comes the simulator's own answer. The same seed is the same chest."""
    signs = [LETTERS[letter] for letter in wanted[1:]]
    kind = PLEURAL if zone.pleural_expected else PARENCHYMAL
    clip = _well_lit(seed, kind, int(wanted[0]), signs)
    frames = [clip.frame(start_s + index / FPS) for index in range(FRAMES)]
    screen = Screen(clip.seed, clip.beam, Lettering(exam.patient.name), size=(640, 480))
    with scratch_folder() as folder:
        with ClipWriter(folder / "clip.mp4", *screen.size) as writer:
            for index, pixels in enumerate(screen.frames([frame.picture for frame in frames])):
                writer.write(Frame(pixels, index / FPS, 1 / FPS))
        with (folder / "clip.mp4").open("rb") as file:
            pk = uuid5(exam.pk, zone.code)  # so that sending it twice makes one
            sent = add_clip(exam=exam, zone=zone.code, file=file, by=exam.operator, pk=pk)
    answer = {"view": kind, "sliding": True} | {sign: sign in signs for sign in LETTERS.values()}
    return sent, answer | _b_lines(max(frames, key=lambda frame: frame.coverage or 0))


def _well_lit(first_seed: int, kind: str, aim: int, signs: list[str]) -> SimulatedClip:
    """The simulator also makes poor pictures, on purpose. They would be a poor introduction."""
    seeds = range(first_seed, first_seed + TRIES)
    chosen = signs if signs or kind == PLEURAL else None  # Those left to chance are the plainest.
    clips = (SimulatedClip(seed, kind, aim=aim, signs=chosen, probe="convex") for seed in seeds)
    return max(clips, key=lambda clip: _merit(clip, signs))


def _merit(clip: SimulatedClip, signs: list[str]) -> tuple[bool, bool, float]:
    """That it shows its signs, that it is a typical view, and then its contrast."""
    frame = clip.frame(0)
    share = {name: frame.mask(name)[clip.beam].mean() for name in (ORGAN, *LETTERS.values())}
    smooth, line = cv2.blur(frame.picture, (5, 5)), frame.mask(PLEURAL_LINE)
    if clip.kind == PLEURAL:
        is_typical = share[ORGAN] > 0.15 and (bool(signs) or frame.visible_rays.mean() > 0.15)
        bright = np.percentile(smooth[clip.beam], 97)
    else:
        is_open = share[ORGAN] == 0 and frame.visible_rays.mean() > (0.2 if signs else 0.45)
        is_typical = is_open and (bool(signs) or frame.label.grade == clip.aim)
        bright = smooth[line].mean() if line.any() else 0
    level = smooth[clip.beam].mean()
    shows_signs = all(share[sign] > 0.05 for sign in signs)
    shows_signs &= bool(signs) or share[CONSOLIDATION] == 0
    return shows_signs, bool(is_typical and 35 < level < 100), float(bright - level)


def _b_lines(frame: SimulatedFrame) -> dict[str, int | None]:
    if frame.coverage is None:
        return {}
    apart = int((np.diff(frame.b_line_rays.astype(int), prepend=0) > 0).sum())
    merged = round(COUNT_WHEN_WHITE * frame.coverage)
    return {"grade": frame.label.grade, "b_line_count": max(apart, merged)}
