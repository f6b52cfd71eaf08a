"""Score labelled clips with a bundle, just as serving would, and sum up how it did."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from tqdm import tqdm

from inference.arrays import Floats
from inference.errors import BadBundle, BadTrainingData
from inference.evaluation.metrics import Outcomes, cochran_margin, cochran_size
from inference.labelled.clips import ClipData, LabelledClip
from inference.runtime.bundle import Bundle
from inference.runtime.card import Card, ClipRule
from inference.runtime.clip_rules import Verdict, decide
from inference.runtime.devices import leave_cores_to_our_threads, usable_cores
from inference.runtime.heads import FrameScores
from inference.runtime.runner import Classifier
from inference.runtime.scoring import Scoring

WORST, WANTED_MARGIN = 12, 0.0125


@dataclass(frozen=True)
class Scored:
    clip: LabelledClip
    times_s: Floats
    duration_s: float
    scores: FrameScores
    rule: ClipRule

    @property
    def verdict(self) -> Verdict:
        return decide(self.rule, self.scores.probabilities, self.times_s, self.duration_s)


def unseen_part(card: Card, data: ClipData) -> ClipData:
    if card.scale != data.scale or len(data.labels) > len(card.labels):
        raise BadTrainingData(
            f"The model's scale is {card.scale} and the labels' is {data.scale}. Scales are never converted."
        )
    if not (unseen := data.unseen_by(card.trained_on)).clips:
        raise BadTrainingData("The model was trained on every one of these patients. Use others.")
    return unseen


def score_clips(
    bundle: Bundle, data: ClipData, on_clip: Callable[[int], None] = lambda done: None
) -> list[Scored]:
    leave_cores_to_our_threads()
    classifier, scored = Classifier(bundle), list[Scored]()
    with ThreadPoolExecutor(usable_cores()) as pool:
        for clip in tqdm(data.clips, desc="scoring clips", mininterval=2):
            on_clip(len(scored))
            beams, scoring = clip.opened(), Scoring([classifier], pool)
            for picture in beams.pictures:
                scoring.add(picture)
            if (scores := scoring.results()[0]) is None:
                raise BadBundle(f"The model failed on {clip.name}.")
            scores = replace(scores, heatmaps=scores.heatmaps.astype(np.float16))
            scored.append(
                Scored(clip, beams.times_s, beams.duration_s, scores, bundle.card.clip_rule)
            )
    return scored


def _outcomes(rows: list[tuple[Any, int, float, str]], labels: int) -> Outcomes:
    allowed, called, probability, patient = map(np.array, zip(*rows, strict=True))
    return Outcomes(
        np.pad(allowed, ((0, 0), (0, labels - allowed.shape[1]))), called, probability, patient
    )


def clip_outcomes(scored: list[Scored]) -> Outcomes | None:
    verdicts = [(each.clip, each.verdict) for each in scored if each.clip.label]
    rows = [(clip.label, said.label, said.probability, clip.patient) for clip, said in verdicts]
    return _outcomes(rows, scored[0].scores.probabilities.shape[1]) if rows else None


def frame_outcomes(scored: list[Scored]) -> Outcomes:
    rows = []
    for each in scored:
        frames = each.scores.probabilities
        called = np.where(frames[:, 0] <= 0.5, 1 + frames[:, 1:].argmax(1), 0)
        labelled = zip(each.clip.frame_labels(len(frames)), called, 1 - frames[:, 0], strict=True)
        rows += [
            (label, call, chance, each.clip.patient) for label, call, chance in labelled if label
        ]
    return _outcomes(rows, frames.shape[1])


def worst_mistakes(scored: list[Scored]) -> list[Scored]:
    """The clips where the model is surest that the label is wrong. Sometimes it is."""

    def belief(each: Scored) -> float:
        verdict = each.verdict
        return float(
            verdict.smoothed[verdict.key_frame, np.flatnonzero(each.clip.label or ())].sum()
        )

    wrong = [
        e for e in scored if e.clip.label and e.verdict.label not in np.flatnonzero(e.clip.label)
    ]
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
            "label": " or ".join(card.labels[at] for at in np.flatnonzero(each.clip.label or ())),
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
