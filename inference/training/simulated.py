"""Training examples from the simulator: one frame each from as many different chests."""

import multiprocessing
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from tqdm import tqdm

from inference.arrays import Picture
from inference.labelled.clips import Beams, ClipData, LabelledClip
from inference.labelled.label_words import Allowed
from inference.runtime.devices import usable_cores
from inference.runtime.subjects import SUBJECTS
from inference.simulator.clips import KINDS, SimulatedClip, SimulatedFrame
from inference.simulator.dice import Dice
from inference.tasks.scales import COVERAGE_GRADES, COVERAGE_SCALE, GRADES, PARENCHYMAL, VIEWS
from inference.training.examples import Example
from inference.training.recipes import Recipe

KIND_ODDS = (0.45, 0.27, 0.26, 0.02)
GRADE_ODDS = (0.42, 0.3, 0.15, 0.13)
# Tests and benchmarks use seeds below this, so that their clips are unseen.
FIRST_SEED = 2**32
FRAMES_WORTH_A_PROCESS = 500
CLIP_FRAMES, CLIP_FPS = 20, 10


@dataclass(frozen=True)
class SimulatedData:
    task: str
    count: int
    seed: int
    marks: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        return VIEWS if self.task == "view" else COVERAGE_GRADES

    @property
    def scale(self) -> str:
        return "view" if self.task == "view" else COVERAGE_SCALE

    @property
    def description(self) -> str:
        return f"{self.count:,} frames from the lusweb simulator, seed {self.seed}; no patient data"

    @property
    def fingerprint(self) -> str:
        return self.description

    def examples(self, recipe: Recipe) -> Iterator[Example]:
        return simulated_examples(self.task, self.count, self.seed, any_view=recipe.distil)


def simulated_examples(
    task: str, count: int, seed: int, *, any_view: bool = False
) -> Iterator[Example]:
    make = partial(_example, task, seed, any_view or task == "view")
    progress = partial(tqdm, desc="simulating", total=count, mininterval=2)
    if (processes := min(usable_cores(), count // FRAMES_WORTH_A_PROCESS)) < 2:
        yield from progress(map(make, range(count)))
        return
    with multiprocessing.get_context("spawn").Pool(processes, cv2.setNumThreads, (1,)) as pool:
        yield from progress(pool.imap(make, range(count), 16))


def _example(task: str, seed: int, any_view: bool, index: int) -> Example:
    dice = Dice(seed, index)
    frame = SimulatedClip(
        FIRST_SEED * (seed + 1) + index,
        str(dice.rng.choice(KINDS, p=KIND_ODDS)) if any_view else PARENCHYMAL,
        aim=int(dice.rng.choice(GRADES, p=GRADE_ODDS)),
        height_px=dice.count(160, 240),
        cropped=dice.chance(0.65),
    ).frame(dice(0, 4))
    picture = frame.picture
    if dice.chance(0.4):
        _, packed = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, dice.count(45, 95)))
        picture = np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))
    allowed = _allowed(task, frame)
    return Example(picture, allowed, index, index, SUBJECTS.index(frame.subject), frame.b_lines)


def simulated_clips(task: str, count: int, seed: int) -> ClipData:
    """Moving clips that no training has seen, labelled frame by frame."""
    data, clips = SimulatedData(task, count, seed), []
    for index in range(count):
        kind = VIEWS[index % 2] if task == "view" else PARENCHYMAL
        clip = SimulatedClip(seed * count + index, kind, aim=index % GRADES, height_px=192)
        frames = list(clip.frames(CLIP_FRAMES, CLIP_FPS))
        labels = [_allowed(task, frame) for frame in frames]
        beams = partial(_beams, [frame.picture for frame in frames])
        ranges = [(at, at, label) for at, label in enumerate(labels)]
        worst = max(labels, key=lambda label: label.index(True))
        clips.append(LabelledClip(f"clip {clip.seed}", str(index), beams, (), worst, ranges))
    return ClipData(clips, data.labels, data.scale, "the lusweb simulator")


def _beams(pictures: list[Picture]) -> Beams:
    return Beams(np.arange(CLIP_FRAMES) / CLIP_FPS, CLIP_FRAMES / CLIP_FPS, iter(pictures))


def _allowed(task: str, frame: SimulatedFrame) -> Allowed:
    if task == "view":
        return tuple(view == frame.view for view in VIEWS)
    return tuple(grade == frame.grade for grade in range(GRADES))
