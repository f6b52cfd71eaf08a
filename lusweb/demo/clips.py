"""The demo's simulated clips, and what is known to be in each."""

from itertools import count
from typing import Any

import numpy as np

from inference.media.encode import ClipWriter
from inference.media.readers import Frame
from inference.simulator.clips import SimulatedClip, SimulatedFrame
from inference.simulator.screens import Lettering, Screen
from inference.tasks.scales import PARENCHYMAL, PLEURAL
from lusweb.clips.intake import add_clip
from lusweb.exams.models import Clip, Exam
from lusweb.exams.protocols import Zone
from lusweb.storage.scratch import scratch_folder

FPS, FRAMES = 20, 60
LETTERS = {"e": "effusion", "c": "consolidation"}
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
            sent = add_clip(exam=exam, zone=zone.code, file=file, by=exam.operator)
    answer = {"view": kind, "sliding": True} | {sign: sign in signs for sign in LETTERS.values()}
    return sent, answer | _b_lines(max(frames, key=lambda frame: frame.coverage or 0))


def _well_lit(first_seed: int, kind: str, aim: int, signs: list[str]) -> SimulatedClip:
    """The simulator also makes poor pictures, on purpose. They would be a poor introduction."""
    for seed in count(first_seed):
        clip = SimulatedClip(seed, kind, aim=aim, signs=signs, probe="convex")
        frame = clip.frame(0)
        is_clear = all(frame.mask(sign)[clip.beam].mean() > 0.03 for sign in signs)
        if is_clear and 45 < frame.picture[clip.beam].mean() < 90:
            break
    return clip


def _b_lines(frame: SimulatedFrame) -> dict[str, int | None]:
    if frame.coverage is None:
        return {}
    apart = int((np.diff(frame.b_line_rays.astype(int), prepend=0) > 0).sum())
    merged = round(COUNT_WHEN_WHITE * frame.coverage)
    return {"grade": frame.label.grade, "b_line_count": max(apart, merged)}
