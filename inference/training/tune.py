"""Fit a bundle's calibration, or its clip rule, to labelled clips. Its weights stay as they are."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from inference.arrays import Floats, Mask
from inference.errors import BadTrainingData
from inference.evaluation.evaluate import Scored
from inference.labelled.splits import patient_folds
from inference.runtime.card import Calibration, Card
from inference.runtime.clip_rules import only_shown
from inference.runtime.heads import calibrated
from inference.training.rule_search import best_rule, positive_calls


def recalibrated(scored: Scored, calibration: Calibration) -> Scored:
    positive = calibrated(scored.scores.log_odds, calibration)[:, None]
    shares = scored.scores.probabilities[:, 1:] + 1e-12
    shares = shares / shares.sum(1, keepdims=True)
    probabilities = np.concatenate([1 - positive, positive * shares], axis=1)
    return replace(scored, scores=replace(scored.scores, probabilities=probabilities))


def _is_positive(scored: list[Scored]) -> Floats:
    return np.array([not each.allowed[0] for each in scored])


def fit_calibration(scored: list[Scored]) -> Calibration:
    return platt_line(
        _is_positive(scored),
        lambda line: [recalibrated(each, line).verdict.probability for each in scored],
    )


def platt_line(positive: Mask, verdicts: Callable[[Calibration], list[float]]) -> Calibration:
    """It is applied to frames and judged on clips, so that timeline and verdict agree."""
    # Platt's softened targets keep the slope finite when the classes are wholly apart.
    targets = np.where(positive, 1 - 1 / (positive.sum() + 2), 1 / ((~positive).sum() + 2))

    def line(values: Floats) -> Calibration:
        return Calibration(
            slope=round(float(np.exp(values[0])), 4), offset=round(float(values[1]), 4)
        )

    def loss(values: Floats) -> float:
        predicted = np.clip(verdicts(line(values)), 1e-6, 1 - 1e-6)
        return float(-np.mean(targets * np.log(predicted) + (1 - targets) * np.log(1 - predicted)))

    options = {"xatol": 0.01, "fatol": 1e-4, "initial_simplex": [[0, 0], [0.4, 0], [0, 0.6]]}
    return line(
        minimize(loss, [0, 0], method="Nelder-Mead", bounds=[(-3, 3), (-8, 8)], options=options).x
    )


def _calls_by_rule(scored: Scored) -> Mask:
    positive = scored.scores.probabilities[:, 1]
    return positive_calls(
        *only_shown(scored.shows_beam, positive, scored.times_s, scored.duration_s)
    )


def tuned(
    card: Card, scored: list[Scored], *, search_rule: bool, folds: int
) -> tuple[Card, list[Scored]]:
    """The card fitted to all the clips, and each clip as scored by a fit that never saw its patient."""
    scored = [each for each in scored if each.clip.label]
    positive = _is_positive(scored)
    if min(positive.sum(), (~positive).sum()) < folds:
        raise BadTrainingData(f"Tuning needs at least {folds} positive and {folds} negative clips.")
    fold = patient_folds(
        np.array([each.clip.patient for each in scored]), positive.astype(int), folds, 0
    )

    if search_rule:
        calls = map(_calls_by_rule, scored)
        right = np.stack([call == truth for call, truth in zip(calls, positive, strict=True)])
        rules = {k: best_rule(right[fold != k].sum(0)) for k in set(fold)}
        held_out = [replace(each, rule=rules[k]) for each, k in zip(scored, fold, strict=True)]
        return card.model_copy(update={"clip_rule": best_rule(right.sum(0))}), held_out

    lines = {
        k: fit_calibration([scored[at] for at in np.flatnonzero(fold != k)]) for k in set(fold)
    }
    held_out = [recalibrated(each, lines[k]) for each, k in zip(scored, fold, strict=True)]
    final = fit_calibration(scored).model_copy(
        update={"fitted_on": f"{len(scored)} labelled clips"}
    )
    return card.model_copy(update={"calibration": final}), held_out
