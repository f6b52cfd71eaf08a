"""A whole training: an optional search, optional cross-validation, and then the model itself."""

from dataclasses import replace
from typing import Any

import numpy as np

from inference.errors import BadTrainingData
from inference.evaluation.evaluate import Scored, score_clips
from inference.evaluation.report import write_evaluation
from inference.labelled.clips import ClipData
from inference.labelled.splits import patient_folds
from inference.runtime.bundle import Bundle
from inference.runtime.card import Figure
from inference.training.examples import Examples
from inference.training.search import search_recipe
from inference.training.train import Training

HEADLINES = ("auc", "accuracy", "sensitivity", "specificity", "weighted_kappa", "calibration_error")


def card_figures(result: dict[str, Any]) -> tuple[Figure, ...]:
    level = "clips" if result["clips"] else "frames"
    return _figures(result[level], f"by {level}", result["method"])


def sign_figures(result: dict[str, Any]) -> tuple[Figure, ...]:
    each = (
        _figures(part, f"for {sign}", result["method"]) for sign, part in result["signs"].items()
    )
    return sum(each, ())


def _figures(summary: dict[str, Any], of_what: str, method: str) -> tuple[Figure, ...]:
    count, measures = summary["count"], summary["measures"]
    return tuple(
        Figure(measure=f"{name}, {of_what}", count=count, method=method, **measures[name])
        for name in HEADLINES
        if measures[name]
    )


def run_study(training: Training, *, trials: int = 0, folds: int = 0) -> Bundle:
    data = training.data
    if folds and not isinstance(data, ClipData):
        raise BadTrainingData(
            "Cross-validation is for real clips. Simulated ones can be made afresh."
        )
    if folds and training.base and set(training.base.card.trained_on) & set(data.marks):
        raise BadTrainingData("The base model has seen these patients, so folds would flatter it.")
    examples = training.prepare()
    figures: tuple[Figure, ...] = ()
    if folds and isinstance(data, ClipData):
        figures = _cross_validate(training, data, examples, trials, folds)
    model, *members = _train(training, examples, trials, "final")
    model = replace(model, card=model.card.model_copy(update={"figures": figures}))
    training.finish([model, *members])
    return model


def _train(training: Training, examples: Examples, trials: int, part: str) -> list[Bundle]:
    if trials:
        training = replace(training, recipe=search_recipe(training, examples, trials, part))
    return training.run(examples, part)


def _cross_validate(
    training: Training, data: ClipData, examples: Examples, trials: int, folds: int
) -> tuple[Figure, ...]:
    """Early stopping and the search happen inside each fold, so its patients decide nothing."""
    fold = patient_folds(examples.patient, examples.allowed.argmax(1), folds, training.seed)
    scored: list[Scored] = []
    for number in np.unique(fold):
        part = f"fold-{number + 1}-of-{folds}"
        model, *_ = _train(training, examples[fold != number], trials, part)
        left_out = {data.patients[at] for at in examples.patient[fold == number]}
        scored += score_clips(model, data.only(left_out), training.progress)
    method = f"{folds}-fold cross-validation, grouped by patient, on {data.description}."
    return card_figures(
        write_evaluation(model.card, scored, method, training.out / "cross-validation")
    )
