"""Score labelled clips with a bundle, just as serving would, and sum up how it did."""

from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from inference.arrays import Floats, Mask
from inference.errors import BadBundle, BadTrainingData
from inference.evaluation.metrics import Outcomes, cochran_margin, cochran_size
from inference.labelled.clips import ClipData, LabelledClip
from inference.labelled.target import Target
from inference.progress import Progress, counted, quietly
from inference.runtime.bundle import Bundle
from inference.runtime.card import Card, ClipRule
from inference.runtime.clip_rules import Verdict, decide_among
from inference.runtime.devices import leave_cores_to_our_threads, usable_cores
from inference.runtime.heads import FrameScores
from inference.runtime.runner import Classifier
from inference.runtime.scoring import Scoring
from inference.tasks.label import Label

WORST, WANTED_MARGIN = 12, 0.0125


@dataclass(frozen=True)
class Scored:
    clip: LabelledClip
    target: Target  # the model's, which may have more classes than the data
    times_s: Floats
    duration_s: float
    shows_beam: Mask
    scores: FrameScores
    rule: ClipRule

    @property
    def verdict(self) -> Verdict:
        probabilities = self.scores.probabilities
        return decide_among(
            self.shows_beam, self.rule, probabilities, self.times_s, self.duration_s
        )

    @property
    def allowed(self) -> Mask:
        """For each class, whether it would be right for the whole clip."""
        return self.target.allowed(self.clip.label or Label())


def unseen_part(card: Card, data: ClipData) -> ClipData:
    if card.scale != data.target.scale or len(data.target.labels) > len(card.labels):
        raise BadTrainingData(
            f"The model's scale is {card.scale} and the labels' is {data.target.scale}. "
            "Scales are never converted."
        )
    if not (unseen := data.unseen_by(card.trained_on)).clips:
        raise BadTrainingData("The model was trained on every one of these patients. Use others.")
    return unseen


def score_clips(bundle: Bundle, data: ClipData, progress: Progress = quietly) -> list[Scored]:
    leave_cores_to_our_threads()
    classifier, target = Classifier(bundle), replace(data.target, labels=bundle.card.labels)
    with ThreadPoolExecutor(usable_cores()) as pool:
        clips = counted(data.clips, "scoring clips", len(data.clips), progress)
        return [_score_clip(clip, target, classifier, pool) for clip in clips]


def _score_clip(clip: LabelledClip, target: Target, model: Classifier, pool: Executor) -> Scored:
    digests = {model: _without_masks} if model.card.architecture.masks else {}
    scoring, times_s, duration_s = Scoring([model], pool, digests), [], 0.0
    with clip.open() as beams:
        for index, frame in enumerate(beams.frames):
            scoring.add(frame.pixels)
            times_s.append(frame.time_s)
            duration_s = frame.time_s + frame.length_s if index else 0
    if (scores := scoring.results()[0]) is None:
        raise BadBundle(f"The model failed on {clip.name}.")
    return Scored(
        clip=clip,
        target=target,
        times_s=np.array(times_s),
        duration_s=duration_s,
        shows_beam=beams.shows_beam,
        scores=replace(scores, heatmaps=scores.heatmaps.astype(np.float16)),
        rule=model.card.clip_rule,
    )


def _without_masks(scores: FrameScores) -> FrameScores:
    return replace(scores, heatmaps=scores.heatmaps[:, :0].copy())


class _Row(NamedTuple):
    allowed: Mask
    predicted: int
    probability: float
    patient: str


def _outcomes(rows: list[_Row]) -> Outcomes:
    return Outcomes(
        **{name: np.array([getattr(row, name) for row in rows]) for name in _Row._fields}
    )


def clip_outcomes(scored: list[Scored]) -> Outcomes | None:
    verdicts = [(each, each.verdict) for each in scored if each.clip.label]
    rows = [
        _Row(each.allowed, verdict.label, verdict.probability, each.clip.patient)
        for each, verdict in verdicts
    ]
    return _outcomes(rows) if rows else None


def frame_outcomes(scored: list[Scored]) -> Outcomes:
    rows = []
    for each in scored:
        frames = each.scores.probabilities
        predicted = np.where(frames[:, 0] <= 0.5, 1 + frames[:, 1:].argmax(1), 0)
        rows += [
            _Row(each.target.allowed(label), predicted[at], 1 - frames[at, 0], each.clip.patient)
            for at, label in each.clip.frame_labels(each.shows_beam).items()
        ]
    if not rows:
        raise BadTrainingData("None of the labelled frames shows a beam.")
    return _outcomes(rows)


def worst_mistakes(scored: list[Scored]) -> list[Scored]:
    """The clips where the model is surest that the label is wrong. Sometimes it is."""

    def belief(each: Scored) -> float:
        verdict = each.verdict
        return float(verdict.smoothed[verdict.key_frame, each.allowed].sum())

    wrong = [each for each in scored if each.clip.label and not each.allowed[each.verdict.label]]
    return sorted(wrong, key=belief)[:WORST]


def evaluation(card: Card, scored: list[Scored], method: str) -> dict[str, Any]:
    clips, cochran = clip_outcomes(scored), None
    by_clip = clips.summary() if clips else None
    if by_clip:
        # A perfect score would ask for no cases at all, so it is taken as half a mistake.
        count, accuracy = by_clip["count"], by_clip["measures"]["accuracy"]["value"]
        accuracy = float(np.clip(accuracy, 0.5 / count, 1 - 0.5 / count))
        cochran = {
            "margin": round(cochran_margin(accuracy, count), 4),
            "wanted_margin": WANTED_MARGIN,
            "clips_needed": cochran_size(accuracy, WANTED_MARGIN),
        }
    mistakes = [
        {
            "clip": each.clip.name,
            "label": " or ".join(card.labels[at] for at in np.flatnonzero(each.allowed)),
            "called": card.labels[each.verdict.label],
            "probability": round(each.verdict.probability, 4),
            "key_frame": each.verdict.key_frame,
        }
        for each in worst_mistakes(scored)
    ]
    return {
        "model": card.name,
        "task": card.task,
        "scale": card.scale,
        "labels": card.labels,
        "method": method,
        "clips": by_clip,
        "frames": frame_outcomes(scored).summary(),
        "cochran": cochran,
        "worst_mistakes": mistakes,
    }
