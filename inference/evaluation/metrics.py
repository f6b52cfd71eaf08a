"""Measures of a classifier, with 95% intervals from resampling patients.

Every measure takes a weight for each row, which is how often its patient was drawn.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from inference.arrays import Floats, Integers, Mask

RESAMPLES, Z_95, CALIBRATION_BINS = 1000, 1.96, 10


def cochran_size(accuracy: float, margin: float) -> int:
    """How many independent cases give that margin at 95%."""
    return int(np.ceil(Z_95**2 * accuracy * (1 - accuracy) / margin**2))


def cochran_margin(accuracy: float, cases: int) -> float:
    return float(Z_95 * np.sqrt(accuracy * (1 - accuracy) / cases))


def weighted_kappa(confusion: Floats) -> float:
    """Cohen's kappa with quadratic weights."""
    scores = np.arange(len(confusion))
    distance = (scores[:, None] - scores) ** 2
    by_chance = np.outer(confusion.sum(1), confusion.sum(0)) / max(confusion.sum(), 1)
    return 1 - _ratio((distance * confusion).sum(), (distance * by_chance).sum())


def _ratio(part: Any, whole: Any) -> float:
    return float(part / whole) if whole else np.nan


def with_intervals(
    measure: Callable[[Floats], dict[str, float]], patients: Integers
) -> dict[str, Any]:
    """Each measure's value and interval, or None for what these rows cannot tell."""
    everyone, patient = np.unique(patients, return_inverse=True)
    rng, count = np.random.default_rng(0), len(everyone)
    draws = (
        np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(RESAMPLES)
    )
    samples = [measure(drawn[patient].astype(float)) for drawn in draws]
    results: dict[str, Any] = {}
    for name, value in measure(np.ones(len(patients))).items():
        values = [sample[name] for sample in samples if not np.isnan(sample[name])]
        interval = (
            np.percentile(values, [2.5, 97.5]).round(4).tolist() if values and count > 1 else None
        )
        results[name] = (
            None if np.isnan(value) else {"value": round(value, 4), "interval": interval}
        )
    return results


@dataclass(frozen=True)
class Outcomes:
    """Frames or clips. "Positive" is any label but the first: a pleural view, or any B-lines."""

    allowed: Mask  # (rows, labels)
    predicted: Integers
    probability: Floats  # of positive
    patient: Integers

    @cached_property
    def positive(self) -> Mask:
        return ~self.allowed[:, 0]

    @cached_property
    def _exact(self) -> tuple[Mask, Integers]:
        exact = self.allowed.sum(1) == 1
        # If positives are known only as "present", the exact rows would be the negatives alone.
        exact &= bool((exact & self.positive).any())
        return exact, self.allowed.argmax(1) * self.allowed.shape[1] + self.predicted

    @cached_property
    def _ranks(self) -> Integers:
        return np.unique(self.probability, return_inverse=True)[1]

    def confusion(self, weights: Floats) -> Floats:
        """True labels down, predicted ones across; of the rows whose exact label is known."""
        (exact, cells), size = self._exact, self.allowed.shape[1]
        return np.bincount(cells, weights * exact, size**2).reshape(size, size)

    def binary_confusion(self, weights: Floats) -> Floats:
        return np.bincount(2 * self.positive + (self.predicted > 0), weights, 4).reshape(2, 2)

    def _by_rank(self, weights: Floats) -> tuple[Floats, Floats]:
        """The weight of the negatives at each rank of probability, and of the positives."""
        negatives = np.bincount(self._ranks, weights * ~self.positive)
        return negatives, np.bincount(self._ranks, weights * self.positive)

    def auc(self, weights: Floats) -> float:
        negatives, positives = self._by_rank(weights)
        return _ratio(
            positives @ (negatives.cumsum() - negatives / 2), positives.sum() * negatives.sum()
        )

    def roc(self) -> dict[str, list[float]]:
        negatives, positives = self._by_rank(np.ones(len(self.predicted)))
        points = np.unique(np.linspace(0, len(negatives), 400).astype(int))

        def rates(by_rank: Floats) -> list[float]:
            counts = np.append(0, by_rank[::-1].cumsum())
            return list((counts / max(counts[-1], 1))[points].round(4).tolist())

        return {"fpr": rates(negatives), "tpr": rates(positives)}

    def calibration(self, weights: Floats) -> Floats:
        """For each tenth of probability: the rows, their summed probability, and their positives."""
        bins = np.minimum((self.probability * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
        return np.array(
            [np.bincount(bins, weights * each) for each in (1, self.probability, self.positive)]
        )

    def measures(self, weights: Floats) -> dict[str, float]:
        (tn, fp), (fn, tp) = self.binary_confusion(weights)
        confusion, (_, expected, observed) = self.confusion(weights), self.calibration(weights)
        right = self.allowed[np.arange(len(weights)), self.predicted]
        f1 = map(_ratio, 2 * confusion.diagonal(), confusion.sum(0) + confusion.sum(1))
        return {
            "auc": self.auc(weights),
            "accuracy": _ratio(weights @ right, weights.sum()),
            "sensitivity": _ratio(tp, tp + fn),
            "specificity": _ratio(tn, tn + fp),
            "ppv": _ratio(tp, tp + fp),
            "npv": _ratio(tn, tn + fn),
            "weighted_kappa": weighted_kappa(confusion),
            "brier": _ratio(weights @ (self.probability - self.positive) ** 2, weights.sum()),
            "calibration_error": _ratio(np.abs(expected - observed).sum(), weights.sum()),
            **{f"f1_label_{label}": value for label, value in enumerate(f1)},
        }

    def summary(self) -> dict[str, Any]:
        once = np.ones(len(self.predicted))
        rows, expected, observed = (bins := self.calibration(once))[:, bins[0] > 0]
        return {
            "count": len(once),
            "patients": len(np.unique(self.patient)),
            "measures": with_intervals(self.measures, self.patient),
            "confusion": self.confusion(once).astype(int).tolist(),
            "binary_confusion": self.binary_confusion(once).astype(int).tolist(),
            "roc": self.roc(),
            "calibration": {
                "count": rows.astype(int).tolist(),
                "predicted": (expected / rows).round(4).tolist(),
                "observed": (observed / rows).round(4).tolist(),
            },
        }
