"""Clips to time. BENCHMARK_SEED chooses others."""

import itertools
import os
import random
from pathlib import Path

from benchmarks.screen_cases import write_video
from inference.media.readers import open_clip
from inference.simulator.clips import SimulatedClip
from inference.simulator.screens import Lettering, Screen

FRAMES, SEED = 100, int(os.environ.get("BENCHMARK_SEED", 1))


def pictures_of(path):
    with open_clip(path) as source:
        return [frame.pixels for frame in source.frames()]


def screen_clip(path, size, frames, seed=SEED):
    clip = SimulatedClip(seed, aim=1, probe="convex", height_px=size[1] * 2 // 3)
    shown = list(
        Screen(seed, clip.beam, Lettering("Quennell Marbury"), size=size).frames(
            [f.picture for f in clip.frames(50)]
        )
    )
    looped = itertools.islice(itertools.cycle(shown + shown[::-1]), frames)
    write_video(path, looped, options={"preset": "superfast", "crf": "22"}, fps=30)
    return path


def small_clips(folder):
    if real := os.environ.get("LUSWEB_REAL_DATA"):
        random.Random(SEED).shuffle(paths := sorted(Path(real, "blues").glob("*.mp4")))
        whole = (path for path in paths if len(pictures_of(path)) >= FRAMES)
        return list(itertools.islice(whole, 5))
    clip = SimulatedClip(SEED, aim=1, probe="convex", height_px=350)
    write_video(folder / "small.mp4", (f.picture[:, :350].copy() for f in clip.frames(FRAMES)))
    return [folder / "small.mp4"]


def eight_zones(folder):
    zones = [f"{side}{number}" for side in "RL" for number in (1, 2, 3, 4)]
    clips = itertools.cycle(small_clips(folder))
    return {zone: next(clips).read_bytes() for zone in zones}
