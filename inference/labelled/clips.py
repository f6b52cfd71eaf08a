"""Labelled clips: what training reads from users, and what every evaluation scores."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from inference.arrays import Mask
from inference.errors import BadTrainingData, UnreadableClip
from inference.labelled.beams import Beams
from inference.labelled.target import Target
from inference.tasks.label import Label


def file_mark(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@dataclass
class LabelledClip:
    name: str
    patient: str
    beams: Callable[[], AbstractContextManager[Beams]]
    marks: tuple[str, ...] = ()
    # Only labels that answer the task are kept.
    label: Label | None = None
    ranges: list[tuple[int, int, Label]] = field(default_factory=list)  # first and last, from 0

    def frame_labels(self, shows_beam: Mask) -> dict[int, Label]:
        """Where some frames have labels of their own, the clip's says nothing of the others."""
        count = len(shows_beam)
        whole = [(0, count - 1, self.label)] if self.label else []
        labels: dict[int, Label] = {}
        for first, last, label in self.ranges or whole:
            if last >= count:
                raise BadTrainingData(
                    f"{self.name} has {count} frames, but a label runs past that."
                )
            labels |= dict.fromkeys(range(first, last + 1), label)
        return {frame: labels[frame] for frame in sorted(labels) if shows_beam[frame]}

    @contextmanager
    def open(self) -> Iterator[Beams]:
        try:
            with self.beams() as beams:
                yield beams
        except UnreadableClip as error:
            raise BadTrainingData(f"{self.name}: {error}") from None


@dataclass(frozen=True)
class ClipData:
    clips: list[LabelledClip]
    target: Target
    origin: str

    @cached_property
    def patients(self) -> list[str]:
        return sorted({clip.patient for clip in self.clips})

    @property
    def description(self) -> str:
        """For the card, so with no names or paths."""
        return f"{len(self.clips):,} clips of {len(self.patients):,} patients, from {self.origin}"

    @property
    def marks(self) -> tuple[str, ...]:
        """What a card's `trained_on` lists."""
        return tuple(mark for clip in self.clips for mark in clip.marks)

    @property
    def fingerprint(self) -> str:
        """Changes when what would be learned does, so that a run never resumes on other data."""

        def allowed(label: Label | None) -> tuple[bool, ...] | None:
            return tuple(self.target.allowed(label).tolist()) if label else None

        facts = []
        for clip in self.clips:
            ranges = [(first, last, allowed(label)) for first, last, label in clip.ranges]
            facts.append((clip.marks, clip.patient, allowed(clip.label), ranges))
        return hashlib.sha256(repr((self.target.scale, facts)).encode()).hexdigest()

    def only(self, patients: set[str]) -> "ClipData":
        return replace(self, clips=[clip for clip in self.clips if clip.patient in patients])

    def unseen_by(self, trained_on: tuple[str, ...]) -> "ClipData":
        known = set(trained_on)
        seen = {clip.patient for clip in self.clips if known.intersection(clip.marks)}
        return self.only(set(self.patients) - seen)
