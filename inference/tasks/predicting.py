"""Every task's model over an anonymised clip, whether that is being made or was stored long ago."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from inference.anonymise.geometry import Geometry
from inference.arrays import Floats, Picture
from inference.outputs import TIMELINE
from inference.runtime.clip_rules import decide_among
from inference.runtime.heads import FrameScores
from inference.runtime.runner import Classifier
from inference.runtime.scoring import Scoring
from inference.tasks import TASKS
from inference.tasks.abstain import Exposure, reason_to_abstain
from inference.tasks.advice import ADVICE
from inference.tasks.model_input import model_input
from inference.tasks.task import Prediction, Summary
from inference.tasks.timeline import write_timeline

EXPOSURE_SAMPLES = 24


@dataclass(frozen=True)
class Predictions:
    times_s: Floats
    by_task: dict[str, Prediction]  # without the models that failed
    abstained: str | None  # a key of ADVICE

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        summaries: dict[str, Summary] = {}
        for name, task in TASKS.items():
            if prediction := self.by_task.get(name):
                needed = {other: summaries.get(other) for other in task.needs}
                summaries[name] = task.summarise(prediction, self.abstained, **needed)
        return summaries

    def summary(self) -> dict[str, Any]:
        advice = {"abstained": self.abstained, "advice": ADVICE.get(self.abstained or "")}
        return advice | dict.fromkeys(TASKS) | self.summaries

    def write(self, folder: Path) -> None:
        write_timeline(folder / TIMELINE, self.times_s, self.by_task)
        for name, prediction in self.by_task.items():
            levels = np.round(prediction.frames.heatmaps * 255).astype(np.uint8)
            np.save(folder / TASKS[name].heatmaps_file, levels)


class Predicting:
    """Give it each frame in turn."""

    def __init__(
        self, classifiers: Mapping[str, Classifier], geometry: Geometry, pool: Executor
    ) -> None:
        self._classifiers, self._geometry = classifiers, geometry
        self._scoring = Scoring(list(classifiers.values()), pool)
        counted = np.flatnonzero(geometry.shows_beam)
        self._sampled = set(counted[:: len(counted) // EXPOSURE_SAMPLES + 1].tolist())
        self._exposures: list[Exposure] = []

    def add(self, index: int, pixels: Picture) -> None:
        self._scoring.add(model_input(pixels, self._geometry))
        if index in self._sampled:
            beam = self._geometry.beam_of(pixels)
            self._exposures.append(Exposure.of(beam, self._geometry.inside))

    def finish(self, times_s: Floats, duration_s: float) -> Predictions:
        scored = zip(self._classifiers.items(), self._scoring.results(), strict=True)
        by_task = {
            name: self._decide(classifier, scores, times_s, duration_s)
            for (name, classifier), scores in scored
            if scores is not None
        }
        counted = self._geometry.shows_beam
        gated = (each.frames.subjects for each in by_task.values())
        abstained = reason_to_abstain(
            self._exposures,
            next((subjects[counted] for subjects in gated if subjects is not None), None),
            duration_s=np.diff(times_s, append=duration_s)[counted].sum(),
            geometry=self._geometry,
        )
        return Predictions(times_s, by_task, abstained)

    def _decide(
        self, model: Classifier, scores: FrameScores, times_s: Floats, duration_s: float
    ) -> Prediction:
        counted, rule = self._geometry.shows_beam, model.card.clip_rule
        verdict = decide_among(counted, rule, scores.probabilities, times_s, duration_s)
        heatmaps = np.rot90(scores.heatmaps, -self._geometry.turns, (1, 2)) * counted[:, None, None]
        scores = replace(scores, heatmaps=np.ascontiguousarray(heatmaps))
        return Prediction(model.card, model.version, scores, verdict, counted)
