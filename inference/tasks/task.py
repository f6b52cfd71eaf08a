"""What a task says of itself. The pipeline, training, the server and exports know nothing else."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from inference.arrays import Floats, Mask
from inference.tasks.fast_recipe import Settings
from inference.tasks.label import Label

if TYPE_CHECKING:
    from inference.anonymise.geometry import Geometry
    from inference.runtime.card import Card
    from inference.runtime.heads import FrameScores
    from inference.runtime.runner import Classifier

Summary = dict[str, Any]  # what `lusweb analyse` prints for one task, and what the server stores


def rounded_down(probability: float) -> float:
    """So that it stays on its own side of the threshold."""
    return math.floor(probability * 1e4 + 1e-9) / 1e4


@dataclass(frozen=True)
class Context:
    """What else is known of a clip when a prediction is summed up. A model that failed is absent."""

    abstained: str | None  # why no model answers on it
    shows_lung: bool  # False if a reason to abstain puts the picture itself in doubt
    predictions: Mapping[str, "Prediction"]
    summaries: Mapping[str, Summary]  # of the tasks before this one


@dataclass(frozen=True)
class Prediction(ABC):
    """What one model made of one clip."""

    card: "Card"
    version: str
    frames: "FrameScores"
    shows_beam: Mask  # the frames that count

    @abstractmethod
    def summarise(self, context: Context) -> Summary: ...

    @abstractmethod
    def timeline(self, summaries: Mapping[str, Summary]) -> dict[str, Floats]:
        """Each frame's values. A model in service gives its task's `columns`."""

    @abstractmethod
    def write(self, folder: Path, summaries: Mapping[str, Summary]) -> None:
        """The file that shows where it looked, or what it found."""


class Reader(Protocol):
    """Follows one model through one clip."""

    def digest(self, scores: "FrameScores") -> "FrameScores":
        """Given each few frames in turn. It returns what need be kept of them until the end."""

    def finish(self, scores: "FrameScores", times_s: Floats, duration_s: float) -> Prediction: ...


class Output(NamedTuple):
    """One value of a task's summary, and its names elsewhere."""

    key: str  # with dots, where it lies deeper
    kind: type
    api_key: str
    export_column: str


class Task(ABC):
    name: str
    noun: str  # as in "a B-line model"
    labels: tuple[str, ...]  # what a model in service can answer
    scale: str  # that they are on
    outputs: tuple[Output, ...]
    probability_key: str

    # How its models are trained.
    presets: Mapping[str, Settings]  # "fast" is the default
    sheet_field: str  # the field of a label sheet that holds its labels
    views: tuple[str, ...]  # those on which it answers
    is_binary = False  # One sigmoid, whose threshold and clip rule can be tuned; else a softmax.
    has_gate = False  # A second head says whether the picture is lung at all.

    @property
    def command_name(self) -> str:
        return self.name.replace("_", "-")

    @cached_property
    def starter_version(self) -> str:
        from inference.runtime.bundle import STARTERS, Bundle

        return Bundle.load(STARTERS / self.name).version

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """Its part of the timeline."""

    @abstractmethod
    def reader(
        self,
        model: "Classifier",
        geometry: "Geometry",
        mm_per_px: float | None,
        times_s: list[float],
    ) -> Reader:
        """`times_s` grows as the clip is decoded, and is always ahead of the scores."""

    def label_of(self, summary: Summary) -> int | None:
        """An index into `labels`, or None where it gave no one answer."""
        return None

    def classes(self, label: Label, scale: str) -> tuple[int, ...]:
        """The answers that would be right, for a model on that scale. Empty if the label does not say."""
        return ()

    @abstractmethod
    def why_unfit(self, card: "Card") -> str:
        """Why that model cannot be put in service, or "" if it can."""
