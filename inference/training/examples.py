"""Labelled frames, shrunk once and kept on disk, so that a large set never has to fit in memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from inference.arrays import Floats, Integers, Mask, Picture
from inference.errors import BadTrainingData
from inference.runtime.preprocessing import Preprocessing
from inference.training.recipes import Recipe

FOCUS_PX = 32


@dataclass(frozen=True)
class Example:
    beam: Picture
    # The labels that would be right: one, or grades 1 to 3 for "B-lines present", or none at all.
    allowed: tuple[bool, ...]
    clip: int
    patient: int
    subject: int = 0
    b_lines: Mask | None = None


class TrainingData(Protocol):
    @property
    def labels(self) -> tuple[str, ...]: ...

    @property
    def scale(self) -> str: ...

    @property
    def description(self) -> str:
        """For the card, so with no names or paths."""

    @property
    def fingerprint(self) -> str:
        """Changes when the data does, so that a run never resumes on other data."""

    @property
    def marks(self) -> tuple[str, ...]:
        """What a card's `trained_on` lists."""

    def examples(self, recipe: Recipe) -> Iterator[Example]: ...


@dataclass(frozen=True)
class Examples:
    pictures: Picture  # every frame on disk; the other arrays hold the chosen ones only
    rows: Integers  # into `pictures`
    allowed: Mask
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


def store(examples: Iterable[Example], preprocessing: Preprocessing, folder: Path) -> Examples:
    """Write the examples, unless an interrupted run already did, and open them."""
    pictures, labels = folder / "frames.u8", folder / "labels.npz"
    if not labels.exists():
        folder.mkdir(parents=True, exist_ok=True)
        rows = []
        with pictures.open("wb") as file:
            for each in examples:
                file.write(preprocessing.shrink(each.beam).tobytes())
                rows.append((each.allowed, each.clip, each.patient, each.subject, _focus(each)))
        if not rows:
            raise BadTrainingData("There are no labelled frames to train on.")
        np.savez(folder / "labels.part.npz", *map(np.array, zip(*rows, strict=True)))
        (folder / "labels.part.npz").rename(labels)
    with np.load(labels) as saved:
        columns = list(saved.values())
    count, size = len(columns[0]), preprocessing.size_px
    frames = np.memmap(pictures, np.uint8, "r").reshape(count, size, size, -1)
    return Examples(frames, np.arange(count), *columns)


def _focus(example: Example) -> Picture:
    if example.b_lines is None:
        return np.zeros((FOCUS_PX, FOCUS_PX), np.uint8)
    mask = example.b_lines.astype(np.uint8) * 255
    return cv2.resize(mask, (FOCUS_PX, FOCUS_PX), interpolation=cv2.INTER_AREA)
