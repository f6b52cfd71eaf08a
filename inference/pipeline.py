"""The steps that a clip goes through, for the worker and the command line alike."""

import logging
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from inference.anonymise.check import OutputCheck
from inference.anonymise.geometry import Geometry
from inference.anonymise.ocr import TextFinder
from inference.anonymise.plan import Plan, Repair, make_plan
from inference.anonymise.result import Anonymised
from inference.anonymise.survey import resized, survey_clip
from inference.errors import BadBundle
from inference.media.encode import ClipWriter
from inference.media.read_ahead import ahead
from inference.media.readers import Frame, Source, open_clip
from inference.media.readers.replay import replayed
from inference.outputs import CLIP, POSTER
from inference.runtime.bundle import STARTERS, Bundle
from inference.runtime.devices import check_device, leave_cores_to_our_threads, usable_cores
from inference.runtime.runner import Classifier
from inference.tasks import TASKS
from inference.tasks.predicting import Predicting, Predictions

POSTER_PX = 320
log = logging.getLogger(__name__)

# Called with the stage ("reading", "anonymising" or "classifying") all along it.
Progress = Callable[[str], None]


@dataclass(frozen=True)
class Options:
    keep_surround: bool = False
    repair: Repair = Repair()  # noqa: RUF009 (it is frozen)
    progress: Progress = lambda stage: None
    # By task, in place of the pipeline's own. None is a model that has failed.
    classifiers: Mapping[str, Classifier | None] = field(default_factory=dict)
    # A scale known from before, as of a stored clip, used in place of the source's.
    mm_per_px: float | None = None


@dataclass(frozen=True)
class Analysis(Anonymised):
    predictions: Predictions

    def summary(self) -> dict[str, Any]:
        status = {"status": "held" if self.hold else "ok", "reason": self.hold}
        return status | self.facts() | self.predictions.summary()


class Pipeline:
    """Loads the models once. One that cannot be loaded counts as failed on every clip."""

    def __init__(
        self, bundles: dict[str, Path] | None = None, threads: int = 0, device: str = "cpu"
    ) -> None:
        check_device(device)
        self._threads = threads or min(usable_cores(), 8)
        leave_cores_to_our_threads()
        self._finder = TextFinder(self._threads, device)
        self.classifiers: dict[str, Classifier] = {}
        for task in TASKS:
            try:
                folder = (bundles or {}).get(task, STARTERS / task)
                self.classifiers[task] = Classifier(Bundle.load(folder, task), device)
            except BadBundle as error:
                log.error("The %s model could not be loaded. %s", task, error)

    def analyse(self, path: Path, folder: Path, options: Options | None = None) -> Analysis:
        """Write the anonymised clip and its results into `folder`, or raise UnreadableClip."""
        options = options or Options()
        with open_clip(path) as opened, ThreadPoolExecutor(self._threads) as pool:
            kept, stage = replayed(opened), "reading"
            kept = replace(kept, mm_per_px=options.mm_per_px or kept.mm_per_px)
            source = _decoded_ahead(kept, report := lambda: options.progress(stage))
            survey = survey_clip(source.frames())
            stage = "anonymising"
            report()
            plan = make_plan(
                self._finder,
                source,
                survey,
                keep_surround=options.keep_surround,
                repair=options.repair,
            )
            stage = "classifying"
            models = self._classifiers_for(options)
            predicting = Predicting(models, plan.geometry, pool, plan.mm_per_px)
            is_settled = plan.hold and plan.was_searched
            check = None if is_settled else OutputCheck(self._finder, survey, plan)
            with closing(_reported(_cleaned(kept, plan), report)) as cleaned:
                _write_clip(cleaned, plan.geometry, folder, predicting, check)
            hold = (check.hold() if check else None) or plan.hold
            predictions = predicting.finish(survey.duration_s)
        predictions.write(folder)
        return Analysis(
            plan, hold, survey.duration_s, source.timing_assumed, source.patient, predictions
        )

    def predict(
        self, path: Path, geometry: Geometry, folder: Path, options: Options | None = None
    ) -> Predictions:
        """Read a clip that `analyse` wrote, without anonymising it again."""
        options, duration_s = options or Options(), 0.0
        with open_clip(path) as opened, ThreadPoolExecutor(self._threads) as pool:
            predicting = Predicting(
                self._classifiers_for(options), geometry, pool, options.mm_per_px
            )
            source = _decoded_ahead(opened, lambda: options.progress("classifying"))
            for index, frame in enumerate(source.frames()):
                predicting.add(frame)
                duration_s = frame.time_s + frame.length_s if index else 0
            predictions = predicting.finish(duration_s)
        predictions.write(folder)
        return predictions

    def _classifiers_for(self, options: Options) -> dict[str, Classifier]:
        chosen = {task: options.classifiers.get(task, self.classifiers.get(task)) for task in TASKS}
        return {task: classifier for task, classifier in chosen.items() if classifier}


def _cleaned(source: Source, plan: Plan) -> Iterator[Frame]:
    for index, frame in enumerate(source.frames()):
        yield replace(frame, pixels=plan.apply(index, frame.pixels))


def _write_clip(
    cleaned: Iterator[Frame],
    geometry: Geometry,
    folder: Path,
    predicting: Predicting,
    check: OutputCheck | None,
) -> None:
    """The second pass. The models see the anonymised picture, as the physician will."""
    with_beam = np.flatnonzero(geometry.shows_beam)
    with ClipWriter(folder / CLIP, *geometry.size) as writer:
        for index, frame in enumerate(cleaned):
            writer.write(frame)
            predicting.add(frame)
            if check:
                check.add(index, frame.pixels)
            if index == with_beam[len(with_beam) // 2]:
                beam = geometry.beam_of(frame.pixels)
                poster = resized(beam, min(POSTER_PX / max(beam.shape), 1))
                (folder / POSTER).write_bytes(cv2.imencode(".jpg", poster[..., ::-1])[1].tobytes())


def _decoded_ahead(source: Source, report: Callable[[], None]) -> Source:
    return replace(source, frames=lambda: _reported(source.frames(), report))


def _reported(frames: Iterator[Frame], report: Callable[[], None]) -> Generator[Frame, None, None]:
    """Made on another thread, but reported on the caller's, whose database connection that may use."""
    with closing(ahead(frames)) as ready:
        for frame in ready:
            report()
            yield frame
