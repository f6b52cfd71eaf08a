"""Labelled clips: what training reads from users, and what every evaluation scores."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from inference.anonymise.layout import find_layout
from inference.anonymise.shapes import Box, outline_mask
from inference.anonymise.survey import survey_clip
from inference.arrays import Floats, Picture
from inference.errors import BadTrainingData, UnreadableClip
from inference.labelled.label_words import Allowed
from inference.media.readers import open_clip
from inference.media.readers.replay import replayed
from inference.training.examples import Example
from inference.training.recipes import Recipe


@dataclass(frozen=True)
class Beams:
    times_s: Floats
    duration_s: float
    pictures: Iterator[Picture]


def file_beams(path: Path) -> Beams:
    """The beam of each frame, fitted as the pipeline fits it. Its text is not looked for."""
    with ExitStack() as stack:
        source = replayed(stack.enter_context(open_clip(path)))
        survey = survey_clip(source.frames())
        layout = find_layout(survey, source)
        still_open = stack.pop_all()
    outline = Box(0, 0, *survey.size).corners if layout.outline is None else layout.outline
    where = Box.around(outline).within(*survey.size).slices
    inside = outline_mask(outline, *survey.size)[where]

    def pictures() -> Iterator[Picture]:
        with still_open:
            for frame in source.frames():
                beam = cv2.copyTo(frame.pixels[where], inside)
                yield np.ascontiguousarray(np.rot90(beam, layout.turns))

    return Beams(survey.times_s, survey.duration_s, pictures())


def file_mark(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@dataclass
class LabelledClip:
    name: str
    patient: str
    beams: Callable[[], Beams]
    marks: tuple[str, ...] = ()
    label: Allowed | None = None
    ranges: list[tuple[int, int, Allowed]] = field(default_factory=list)  # first and last, from 0

    def frame_labels(self, count: int) -> list[Allowed | None]:
        """Where some frames have labels of their own, the clip's says nothing of the others."""
        labels = [None if self.ranges else self.label] * count
        for first, last, label in self.ranges:
            if last >= count:
                raise BadTrainingData(
                    f"{self.name} has {count} frames, but a label runs past that."
                )
            labels[first : last + 1] = [label] * (last + 1 - first)
        return labels

    def opened(self) -> Beams:
        try:
            return self.beams()
        except UnreadableClip as error:
            raise BadTrainingData(f"{self.name}: {error}") from None


@dataclass(frozen=True)
class ClipData:
    clips: list[LabelledClip]
    labels: tuple[str, ...]
    scale: str
    origin: str

    @cached_property
    def patients(self) -> list[str]:
        return sorted({clip.patient for clip in self.clips})

    @property
    def description(self) -> str:
        return f"{len(self.clips):,} clips of {len(self.patients):,} patients, from {self.origin}"

    @property
    def marks(self) -> tuple[str, ...]:
        return tuple(mark for clip in self.clips for mark in clip.marks)

    @property
    def fingerprint(self) -> str:
        facts = [(clip.marks, clip.patient, clip.label, clip.ranges) for clip in self.clips]
        return hashlib.sha256(repr((self.scale, facts)).encode()).hexdigest()

    def only(self, patients: set[str]) -> "ClipData":
        return replace(self, clips=[clip for clip in self.clips if clip.patient in patients])

    def unseen_by(self, trained_on: tuple[str, ...]) -> "ClipData":
        known = set(trained_on)
        seen = {clip.patient for clip in self.clips if known.intersection(clip.marks)}
        return self.only(set(self.patients) - seen)

    def examples(self, recipe: Recipe) -> Iterator[Example]:
        numbers = {patient: number for number, patient in enumerate(self.patients)}
        for number, clip in enumerate(tqdm(self.clips, desc="reading clips", mininterval=2)):
            beams = clip.opened()
            labels = clip.frame_labels(len(beams.times_s))
            chosen = set()
            for label in set(labels) - {None}:  # Each label apart, so that a short range counts.
                frames = [index for index, each in enumerate(labels) if each == label]
                count = min(recipe.frames_per_clip or len(frames), len(frames))
                chosen |= {frames[at] for at in np.linspace(0, len(frames) - 1, count).astype(int)}
            for index, (beam, label) in enumerate(zip(beams.pictures, labels, strict=True)):
                if label and index in chosen:
                    yield Example(beam, label, number, numbers[clip.patient])
