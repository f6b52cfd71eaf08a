"""A task whose model gives each frame one label, and a heatmap of where it looked."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from inference.arrays import Floats
from inference.tasks.task import Context, Prediction, Reader, Summary, Task, rounded_down

if TYPE_CHECKING:
    from inference.anonymise.geometry import Geometry
    from inference.runtime.clip_rules import Verdict
    from inference.runtime.heads import FrameScores
    from inference.runtime.runner import Classifier


class ClassifyingTask(Task):
    @property
    def heatmaps_file(self) -> str:
        return f"heatmaps-{self.command_name}.npy"

    @property
    def columns(self) -> list[str]:
        names = self.curves(np.zeros((0, len(self.labels))))
        return [column for name in names for column in (name, f"{name}_smoothed")]

    def reader(
        self,
        model: "Classifier",
        geometry: "Geometry",
        mm_per_px: float | None,
        times_s: list[float],
    ) -> Reader:
        return _Reader(self, model, geometry)

    @abstractmethod
    def summarise(self, prediction: "Classification", context: Context) -> Summary: ...

    @abstractmethod
    def curves(self, probabilities: Floats) -> dict[str, Floats]:
        """The timeline's curves, from each frame's probability of each label."""

    @abstractmethod
    def caption(self, summary: Summary) -> str:
        """The title of its curve in an overlay."""

    def heat(self, probabilities: Floats) -> float:
        """How strongly a frame's heatmap is drawn, from that frame's probabilities."""
        return 1


@dataclass(frozen=True)
class Classification(Prediction):
    task: ClassifyingTask
    verdict: "Verdict"

    @property
    def probability(self) -> float:
        return rounded_down(self.verdict.probability)

    def basis(self) -> Summary:
        return {
            "threshold": self.verdict.threshold,
            "span": list(self.verdict.span),
            "key_frame": self.verdict.key_frame,
            "model": self.version,
        }

    def summarise(self, context: Context) -> Summary:
        return self.task.summarise(self, context)

    def timeline(self, summaries: Mapping[str, Summary]) -> dict[str, Floats]:
        columns: dict[str, Floats] = {}
        smoothed = self.task.curves(self.verdict.smoothed)
        for name, curve in self.task.curves(self.frames.probabilities).items():
            columns |= {name: curve, f"{name}_smoothed": smoothed[name]}
        return columns

    def write(self, folder: Path, summaries: Mapping[str, Summary]) -> None:
        levels = np.round(self.frames.heatmaps * 255).astype(np.uint8)
        np.save(folder / self.task.heatmaps_file, levels)


@dataclass(frozen=True)
class _Reader:
    task: ClassifyingTask
    model: "Classifier"
    geometry: "Geometry"

    def digest(self, scores: "FrameScores") -> "FrameScores":
        return scores

    def finish(self, scores: "FrameScores", times_s: Floats, duration_s: float) -> Classification:
        from inference.runtime.clip_rules import decide_among

        counted, card = self.geometry.shows_beam, self.model.card
        verdict = decide_among(counted, card.clip_rule, scores.probabilities, times_s, duration_s)
        heatmaps = np.rot90(scores.heatmaps, -self.geometry.turns, (1, 2)) * counted[:, None, None]
        scores = replace(scores, heatmaps=np.ascontiguousarray(heatmaps))
        return Classification(card, self.model.version, scores, counted, self.task, verdict)
