"""Every task's model over an anonymised clip, whether that is being made or was stored long ago."""

import logging
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from inference.anonymise.geometry import Geometry
from inference.arrays import Floats
from inference.media.readers import Frame
from inference.outputs import TIMELINE
from inference.runtime.runner import Classifier
from inference.runtime.scoring import Scoring
from inference.tasks import TASKS
from inference.tasks.abstain import Exposure, reasons_to_abstain
from inference.tasks.advice import ADVICE, STILL_SHOWS_LUNG
from inference.tasks.model_input import model_input
from inference.tasks.task import Context, Prediction, Summary
from inference.tasks.timeline import write_timeline

EXPOSURE_SAMPLES = 24
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Predictions:
    times_s: Floats
    by_task: dict[str, Prediction]  # without the models that failed
    reasons_to_abstain: list[str]  # keys of ADVICE

    @property
    def abstained(self) -> str | None:
        return next(iter(self.reasons_to_abstain), None)

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        summaries: dict[str, Summary] = {}
        shows_lung = set(self.reasons_to_abstain) <= set(STILL_SHOWS_LUNG)
        context = Context(self.abstained, shows_lung, self.by_task, summaries)
        for name in filter(self.by_task.__contains__, TASKS):
            summaries[name] = self.by_task[name].summarise(context)
        return summaries

    def summary(self) -> dict[str, Any]:
        advice = {"abstained": self.abstained, "advice": ADVICE.get(self.abstained or "")}
        return advice | dict.fromkeys(TASKS) | self.summaries

    def write(self, folder: Path) -> None:
        curves = {name: each.timeline(self.summaries) for name, each in self.by_task.items()}
        write_timeline(folder / TIMELINE, self.times_s, curves)
        for prediction in self.by_task.values():
            prediction.write(folder, self.summaries)


class Predicting:
    """Give it each frame in turn."""

    def __init__(
        self,
        classifiers: Mapping[str, Classifier],
        geometry: Geometry,
        pool: Executor,
        mm_per_px: float | None = None,
    ) -> None:
        self._geometry = geometry
        self._times_s: list[float] = []
        self._readers = {
            name: TASKS[name].reader(model, geometry, mm_per_px, self._times_s)
            for name, model in classifiers.items()
        }
        digests = {model: self._readers[name].digest for name, model in classifiers.items()}
        self._scoring = Scoring(list(classifiers.values()), pool, digests)
        counted = np.flatnonzero(geometry.shows_beam)
        self._sampled = set(counted[:: len(counted) // EXPOSURE_SAMPLES + 1].tolist())
        self._exposures: list[Exposure] = []

    def add(self, frame: Frame) -> None:
        if len(self._times_s) in self._sampled:
            beam = self._geometry.beam_of(frame.pixels)
            self._exposures.append(Exposure.of(beam, self._geometry.inside))
        self._times_s.append(frame.time_s)
        self._scoring.add(model_input(frame.pixels, self._geometry))

    def finish(self, duration_s: float) -> Predictions:
        times_s = np.array(self._times_s)
        by_task: dict[str, Prediction] = {}
        for (name, reader), scores in zip(
            self._readers.items(), self._scoring.results(), strict=True
        ):
            try:
                if scores is not None:
                    by_task[name] = reader.finish(scores, times_s, duration_s)
            except Exception:  # The clip and the other models' answers are worth keeping.
                log.exception("The %s model failed", name)
        counted = self._geometry.shows_beam
        gated = (each.frames.subjects for each in by_task.values())
        reasons = reasons_to_abstain(
            self._exposures,
            next((subjects[counted] for subjects in gated if subjects is not None), None),
            duration_s=np.diff(times_s, append=duration_s)[counted].sum(),
            geometry=self._geometry,
        )
        return Predictions(times_s, by_task, reasons)
