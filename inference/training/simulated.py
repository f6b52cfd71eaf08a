"""Training examples from the simulator: one frame each from as many different chests."""

import multiprocessing
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import cv2
import numpy as np

from inference.arrays import Picture
from inference.labelled.beams import Beams
from inference.labelled.clips import ClipData, LabelledClip
from inference.labelled.target import Target
from inference.media.readers import Frame
from inference.runtime.devices import usable_cores
from inference.runtime.signs import CONSOLIDATION, EFFUSION, FINDINGS
from inference.runtime.subjects import NO_CONTACT, NOT_LUNG, SUBJECTS
from inference.simulator.clips import SimulatedClip
from inference.simulator.dice import Dice
from inference.tasks.scales import GRADES, PARENCHYMAL, PLEURAL
from inference.tasks.task import Task
from inference.training.examples import Example

T = TypeVar("T")
KIND_ODDS = {PARENCHYMAL: 0.45, PLEURAL: 0.27, NOT_LUNG: 0.26, NO_CONTACT: 0.02}
GRADE_ODDS = {0: 0.42, 1: 0.3, 2: 0.15, 3: 0.13}
# Tests and benchmarks use seeds below this, so that their clips are unseen.
FIRST_SEED = 2**32
FRAMES_WORTH_A_PROCESS = 500
SIGN_CYCLE = ((), (EFFUSION,), (), (CONSOLIDATION,), FINDINGS)
CLIP_FRAMES, CLIP_FPS = 20, 10


@dataclass(frozen=True)
class SimulatedData:
    target: Target
    count: int
    seed: int
    marks: tuple[str, ...] = ()

    @property
    def description(self) -> str:
        return f"{self.count:,} frames from the lusweb simulator, seed {self.seed}; no patient data"

    @property
    def fingerprint(self) -> str:
        return self.description

    def examples(self, *, every_kind: bool) -> Iterator[Example]:
        """Of the task's own views, or of every kind of picture."""
        make = partial(_example, None if every_kind else self.target.task.views, self.seed)
        return on_all_cores(make, self.count)


def on_all_cores(make: Callable[[int], T], count: int) -> Iterator[T]:
    if (processes := min(usable_cores(), count // FRAMES_WORTH_A_PROCESS)) < 2:
        yield from map(make, range(count))
        return
    with multiprocessing.get_context("spawn").Pool(processes, cv2.setNumThreads, (1,)) as pool:
        yield from pool.imap(make, range(count), 16)


def _example(views: tuple[str, ...] | None, seed: int, index: int) -> Example:
    dice = Dice(seed, index)
    frame = SimulatedClip(
        FIRST_SEED * (seed + 1) + index,
        views[index % len(views)] if views else dice.weighted(KIND_ODDS),
        aim=dice.weighted(GRADE_ODDS),
        height_px=dice.count(160, 240),
        cropped=dice.chance(0.65),
    ).frame(dice(0, 4))
    picture = compressed(dice, frame.picture)
    return Example(picture, frame.label, index, index, SUBJECTS.index(frame.subject), frame.b_lines)


def compressed(dice: Dice, picture: Picture) -> Picture:
    if not dice.chance(0.4):
        return picture
    _, packed = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, dice.count(45, 95)))
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))


def simulated_clips(task: Task, count: int, seed: int) -> ClipData:
    """Moving clips that no training has seen, labelled frame by frame."""
    clips = []
    for index in range(count):
        view = task.views[index % len(task.views)]
        signs = SIGN_CYCLE[index % len(SIGN_CYCLE)] if Target.of(task).is_map else None
        clip = SimulatedClip(
            seed * count + index, view, aim=index % GRADES, signs=signs, height_px=192
        )
        frames = list(clip.frames(CLIP_FRAMES, CLIP_FPS))
        beams = partial(_open_beams, [frame.picture for frame in frames])
        ranges = [(at, at, frame.label) for at, frame in enumerate(frames)]
        labels = (frame.label for frame in frames)
        worst = max(labels, key=lambda label: (task.classes(label, task.scale), label.grade or 0))
        if signs is not None:
            seen = (any(frame.mask(name).any() for frame in frames) for name in FINDINGS)
            worst, ranges = replace(worst, effusion=next(seen), consolidation=next(seen)), []
        clips.append(LabelledClip(f"clip {clip.seed}", str(index), beams, (), worst, ranges))
    return ClipData(clips, Target.of(task), "the lusweb simulator")


def _open_beams(pictures: list[Picture]) -> AbstractContextManager[Beams]:
    frames = (
        Frame(pixels=picture, time_s=at / CLIP_FPS, length_s=1 / CLIP_FPS)
        for at, picture in enumerate(pictures)
    )
    return nullcontext(Beams(frames, np.ones(len(pictures), bool)))
