"""Fit a lung map's calibration to labelled clips, sign by sign. Its weights stay as they are."""

from dataclasses import replace

import numpy as np

from inference.errors import BadTrainingData
from inference.evaluation.evaluate import Scored
from inference.evaluation.signs import labelled_for, sign_verdict
from inference.labelled.splits import patient_folds
from inference.runtime.card import Calibration, Card
from inference.runtime.heads import calibrated
from inference.training.tune import platt_line


def tuned_map(card: Card, scored: list[Scored], folds: int) -> tuple[Card, list[Scored]]:
    """The card fitted to all the clips, and each clip as scored by a fit that never saw its patient.

    A sign with too few clips of either answer keeps the calibration that it had.
    """
    signs = [sign for sign in card.labels if _fewest(sign, scored) >= folds]
    if not signs:
        raise BadTrainingData(
            f"Tuning needs at least {folds} clips with a sign and {folds} without."
        )
    patients = np.array([each.clip.patient for each in scored])
    fold, held_out = patient_folds(patients, np.zeros(len(scored), int), folds, 0), list(scored)
    for number in set(fold):
        others = [scored[at] for at in np.flatnonzero(fold != number)]
        for sign in signs:
            line = _fitted(card, sign, others)
            for at in np.flatnonzero(fold == number):
                held_out[at] = _recalibrated(card, sign, held_out[at], line)
    lines = card.sign_calibrations | {sign: _fitted(card, sign, scored) for sign in signs}
    return card.model_copy(update={"sign_calibrations": lines}), held_out


def _fewest(sign: str, scored: list[Scored]) -> int:
    answers = [answer for _, answer in labelled_for(sign, scored)]
    return min(answers.count(True), answers.count(False))


def _fitted(card: Card, sign: str, scored: list[Scored]) -> Calibration:
    labelled = labelled_for(sign, scored)

    def verdicts(line: Calibration) -> list[float]:
        clips = (_recalibrated(card, sign, each, line) for each, _ in labelled)
        return [sign_verdict(card, sign, each).probability for each in clips]

    line = platt_line(np.array([answer for _, answer in labelled], bool), verdicts)
    return line.model_copy(update={"fitted_on": f"{len(labelled)} labelled clips"})


def _recalibrated(card: Card, sign: str, scored: Scored, line: Calibration) -> Scored:
    column, probabilities = card.labels.index(sign), scored.scores.probabilities.copy()
    probabilities[:, column] = calibrated(scored.scores.log_odds[:, column], line)
    return replace(scored, scores=replace(scored.scores, probabilities=probabilities))
