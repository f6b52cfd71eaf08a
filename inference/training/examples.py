"""Labelled frames, shrunk once and kept on disk, so that a large set never has to fit in memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from inference.arrays import Floats, Integers, Mask, Picture
from inference.errors import BadTrainingData
from inference.labelled.clips import ClipData
from inference.labelled.target import Target
from inference.progress import Progress, counted
from inference.runtime.preprocessing import Preprocessing
from inference.tasks.label import Label

FOCUS_PX = 32


@dataclass(frozen=True)
class Example:
    beam: Picture
    label: Label
    clip: int
    patient: int
    subject: int = 0
    b_lines: Mask | None = None


def clip_examples(data: ClipData, per_label: int | None, progress: Progress) -> Iterator[Example]:
    """From each clip, that many frames of each of its labels, so that a short range counts."""
    numbers = {patient: number for number, patient in enumerate(data.patients)}
    for number, clip in enumerate(counted(data.clips, "reading clips", len(data.clips), progress)):
        with clip.open() as beams:
            labels, by_classes = clip.frame_labels(beams.shows_beam), defaultdict(list)
            for index, label in labels.items():
                by_classes[data.target.task.classes(label, data.target.scale)].append(index)
            chosen = {index for each in by_classes.values() for index in spread(each, per_label)}
            for index, frame in enumerate(beams.frames):
                if index in chosen:
                    yield Example(frame.pixels, labels[index], number, numbers[clip.patient])


def spread(frames: list[int], most: int | None) -> list[int]:
    count = min(most or len(frames), len(frames))
    return [frames[at] for at in np.linspace(0, len(frames) - 1, count).astype(int)]


@dataclass(frozen=True)
class Examples:
    pictures: Picture  # every frame on disk; the other arrays hold the chosen ones only
    rows: Integers  # into `pictures`
    allowed: Mask  # (frames, classes): the answers that would be right
    clip: Integers
    patient: Integers
    subject: Integers
    focus: Picture  # where the B-lines are, if that is known

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Mask | Integers | slice) -> "Examples":
        return replace(self, **{f.name: getattr(self, f.name)[chosen] for f in fields(self)[1:]})

    def frames(self) -> Picture:
        return np.asarray(self.pictures[self.rows])

    def balanced_odds(self) -> Floats:
        """The chance of drawing each frame that makes classes equal, and their clips too."""
        _, label = np.unique(self.allowed, axis=0, return_inverse=True)
        pairs, pair, frames = np.unique(
            np.stack([label.ravel(), self.clip], 1), axis=0, return_inverse=True, return_counts=True
        )
        odds: Floats = 1 / (frames * np.bincount(pairs[:, 0])[pairs[:, 0]])[pair.ravel()]
        return odds / odds.sum()


class _Row(NamedTuple):
    allowed: Mask
    clip: int
    patient: int
    subject: int
    focus: Picture


def store(
    examples: Iterable[Example], target: Target, preprocessing: Preprocessing, folder: Path
) -> Examples:
    """Write the examples, unless an interrupted run already did, and open them."""
    pictures, labels = folder / "frames.u8", folder / "labels.npz"
    if not labels.exists():
        folder.mkdir(parents=True, exist_ok=True)
        rows = []
        with pictures.open("wb") as file:
            for each in examples:
                file.write(preprocessing.shrink(each.beam).tobytes())
                allowed = target.allowed(each.label)
                rows.append(_Row(allowed, each.clip, each.patient, each.subject, _focus(each)))
        if not rows:
            raise BadTrainingData("There are no labelled frames to train on.")
        np.savez(folder / "labels.part.npz", *map(np.array, zip(*rows, strict=True)))
        (folder / "labels.part.npz").rename(labels)
    with np.load(labels) as saved:
        columns = dict(zip(_Row._fields, saved.values(), strict=True))
    count, size = len(columns["clip"]), preprocessing.size_px
    frames = np.memmap(pictures, np.uint8, "r").reshape(count, size, size, -1)
    return Examples(frames, np.arange(count), **columns)


def _focus(example: Example) -> Picture:
    if example.b_lines is None:
        return np.zeros((FOCUS_PX, FOCUS_PX), np.uint8)
    mask = example.b_lines.astype(np.uint8) * 255
    return cv2.resize(mask, (FOCUS_PX, FOCUS_PX), interpolation=cv2.INTER_AREA)
