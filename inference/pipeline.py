"""The steps that a clip goes through, for the worker and the command line alike."""

import logging
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from inference.anonymise.layout import Layout
from inference.anonymise.ocr import TextFinder
from inference.anonymise.plan import TEXT_LEFT, Plan, Repair, make_plan, text_left_in
from inference.anonymise.shapes import Box
from inference.anonymise.survey import Survey, resized, survey_clip
from inference.errors import BadBundle
from inference.media.encode import ClipWriter
from inference.media.read_ahead import ahead
from inference.media.readers import Frame, Source, open_clip
from inference.media.readers.replay import replayed
from inference.outputs import CLIP, POSTER
from inference.results import Analysis, Reading
from inference.runtime.abstain import Exposure, reason_to_abstain
from inference.runtime.bundle import STARTERS, Bundle
from inference.runtime.card import TASKS, Task
from inference.runtime.clip_rules import decide_among
from inference.runtime.colour import without_traces
from inference.runtime.devices import check_device, leave_cores_to_our_threads, usable_cores
from inference.runtime.heads import FrameScores
from inference.runtime.runner import Classifier
from inference.runtime.scoring import Scoring

POSTER_PX = 320
EXPOSURE_SAMPLES = 24
log = logging.getLogger(__name__)

# Called with the stage ("reading", "anonymising", "classifying" or "checking") all along it.
Progress = Callable[[str], None]


@dataclass(frozen=True)
class Options:
    keep_surround: bool = False
    repair: Repair = Repair()  # noqa: RUF009 (it is frozen)
    progress: Progress = lambda stage: None
    # By task, in place of the pipeline's own. None is a model that has failed.
    classifiers: Mapping[str, Classifier | None] = field(default_factory=dict)
    # A scale known from an original that has expired, used in place of the source's.
    mm_per_px: float | None = None


class Pipeline:
    """Loads the models once. One that cannot be loaded counts as failed on every clip."""

    def __init__(
        self, bundles: dict[Task, Path] | None = None, threads: int = 0, device: str = "cpu"
    ) -> None:
        check_device(device)
        self._threads = threads or min(usable_cores(), 8)
        leave_cores_to_our_threads()
        self._finder = TextFinder(self._threads, device)
        self.classifiers: dict[Task, Classifier] = {}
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
            models = [options.classifiers.get(task, self.classifiers.get(task)) for task in TASKS]
            scoring = Scoring(models, pool)
            with closing(_reported(_cleaned(kept, plan), report)) as cleaned:
                exposures = _process(cleaned, survey, plan, folder, scoring)
            # The models finish their last frames meanwhile.
            hold = plan.hold or self._check_output(folder, plan, survey, options)
            view, b_lines = (
                _reading(model, scores, survey, plan.layout)
                for model, scores in zip(models, scoring.results(), strict=True)
            )

        shown, subjects = plan.layout.shows_beam, view.frames.subjects if view else None
        analysis = Analysis(
            size=survey.size,
            times_s=survey.times_s,
            duration_s=survey.duration_s,
            timing_assumed=source.timing_assumed,
            mm_per_px=plan.mm_per_px,
            patient=source.patient,
            plan=plan,
            hold=hold,
            view=view,
            b_lines=b_lines,
            abstained=reason_to_abstain(
                exposures,
                None if subjects is None else subjects[shown],
                duration_s=np.diff(survey.times_s, append=survey.duration_s)[shown].sum(),
                plan=plan,
            ),
        )
        analysis.write(folder)
        return analysis

    def _check_output(
        self, folder: Path, plan: Plan, survey: Survey, options: Options
    ) -> str | None:
        area = Box(0, 0, *survey.size) if options.keep_surround else plan.box
        with open_clip(folder / CLIP) as opened:
            written = _decoded_ahead(replayed(opened), lambda: options.progress("checking"))
            ticks = plan.old_ticks + plan.new_ticks
            return TEXT_LEFT if text_left_in(self._finder, written.frames, area, ticks) else None


def _reading(
    model: Classifier | None, scores: FrameScores | None, survey: Survey, layout: Layout
) -> Reading | None:
    if scores is None or model is None:
        return None
    rule, shown = model.card.clip_rule, layout.shows_beam
    verdict = decide_among(shown, rule, scores.probabilities, survey.times_s, survey.duration_s)
    heatmaps = np.rot90(scores.heatmaps, -layout.turns, (1, 2)) * shown[:, None, None]
    scores = replace(scores, heatmaps=np.ascontiguousarray(heatmaps))
    return Reading(model.card, model.version, scores, verdict)


def _cleaned(source: Source, plan: Plan) -> Iterator[Frame]:
    for index, frame in enumerate(source.frames()):
        yield replace(frame, pixels=plan.apply(index, frame.pixels))


def _process(
    cleaned: Iterator[Frame], survey: Survey, plan: Plan, folder: Path, scoring: Scoring
) -> list[Exposure]:
    """The second pass. The models see the anonymised picture, with its probe at the top."""
    shown, exposures = np.flatnonzero(plan.layout.shows_beam), []
    sampled = set(shown[:: len(shown) // EXPOSURE_SAMPLES + 1].tolist())
    with ClipWriter(folder / CLIP, *survey.size) as writer:
        for index, frame in enumerate(cleaned):
            writer.write(frame)
            beam = plan.beam_of(frame.pixels)
            scoring.add(np.rot90(without_traces(beam), plan.layout.turns))
            if index in sampled:
                exposures.append(Exposure.of(beam, plan.kept[plan.box.slices]))
            if index == shown[len(shown) // 2]:
                poster = resized(beam, min(POSTER_PX / max(beam.shape), 1))
                (folder / POSTER).write_bytes(cv2.imencode(".jpg", poster[..., ::-1])[1].tobytes())
    return exposures


def _decoded_ahead(source: Source, report: Callable[[], None]) -> Source:
    return replace(source, frames=lambda: _reported(source.frames(), report))


def _reported(frames: Iterator[Frame], report: Callable[[], None]) -> Generator[Frame, None, None]:
    """Made on another thread, but reported on the caller's, whose database connection that may use."""
    with closing(ahead(frames)) as ready:
        for frame in ready:
            report()
            yield frame
