"""What a task says of itself. The pipeline, training, the server and exports know nothing else."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from inference.arrays import Floats, Mask
from inference.tasks.fast_recipe import Settings
from inference.tasks.label import Label

if TYPE_CHECKING:
    from inference.runtime.card import Card
    from inference.runtime.clip_rules import Verdict
    from inference.runtime.heads import FrameScores

Summary = dict[str, Any]  # what `lusweb analyse` prints for one task, and what the server stores


@dataclass(frozen=True)
class Prediction:
    """What one model made of one clip."""

    card: "Card"
    version: str
    frames: "FrameScores"
    verdict: "Verdict"
    shows_beam: Mask  # the frames that count

    @property
    def probability(self) -> float:
        """Rounded down, so that it stays on its own side of the threshold."""
        return math.floor(self.verdict.probability * 1e4 + 1e-9) / 1e4

    def basis(self) -> Summary:
        return {
            "threshold": self.verdict.threshold,
            "span": list(self.verdict.span),
            "key_frame": self.verdict.key_frame,
            "model": self.version,
        }


class Output(NamedTuple):
    """One value of a task's summary, and its names elsewhere."""

    key: str
    kind: type
    api_key: str
    export_column: str


class Task(ABC):
    name: str
    noun: str  # as in "a B-line model"
    labels: tuple[str, ...]  # what a model in service can answer
    scale: str  # that they are on
    needs: tuple[str, ...] = ()  # the tasks whose summaries it is given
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

    @property
    def heatmaps_file(self) -> str:
        return f"heatmaps-{self.command_name}.npy"

    @abstractmethod
    def summarise(
        self, prediction: Prediction, abstained: str | None, **needed: Summary | None
    ) -> Summary:
        """`abstained` is why no model answers on this clip. A needed model that failed gives None."""

    @abstractmethod
    def label_of(self, summary: Summary) -> int | None:
        """An index into `labels`, or None where it gave no answer."""

    @abstractmethod
    def classes(self, label: Label, scale: str) -> tuple[int, ...]:
        """The answers that would be right, for a model on that scale. Empty if the label does not say."""

    @abstractmethod
    def curves(self, probabilities: Floats) -> dict[str, Floats]:
        """The timeline's curves, from each frame's probability of each label."""

    @abstractmethod
    def caption(self, summary: Summary) -> str:
        """The title of its curve in an overlay."""

    def heat(self, probabilities: Floats) -> float:
        """How strongly a frame's heatmap is drawn, from that frame's probabilities."""
        return 1

    @abstractmethod
    def why_unfit(self, card: "Card") -> str:
        """Why that model cannot be put in service, or "" if it can."""
