import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from inference.evaluation.metrics import Outcomes, cochran_margin, cochran_size


def test_cochran_gives_the_papers_numbers():
    assert cochran_size(0.96, 0.0125) == 945
    assert round(cochran_margin(0.925, 945), 3) == 0.017


@given(st.integers(0, 9999))
def test_weighted_measures_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    truth, predicted = (np.append(np.arange(4), rng.integers(4, size=36)) for _ in range(2))
    chance, weights = rng.integers(11, size=40) / 10, rng.integers(1, 4, 40).astype(float)
    ours = Outcomes(np.eye(4, dtype=bool)[truth], predicted, chance, np.arange(40)).measures(
        weights
    )
    by = {"sample_weight": weights}
    expected = {
        "auc": metrics.roc_auc_score(truth > 0, chance, **by),
        "accuracy": metrics.accuracy_score(truth, predicted, **by),
        "sensitivity": metrics.recall_score(truth > 0, predicted > 0, **by),
        "specificity": metrics.recall_score(truth == 0, predicted == 0, **by),
        "ppv": metrics.precision_score(truth > 0, predicted > 0, **by),
        "npv": metrics.precision_score(truth == 0, predicted == 0, **by),
        "weighted_kappa": metrics.cohen_kappa_score(truth, predicted, weights="quadratic", **by),
        "brier": metrics.brier_score_loss(truth > 0, chance, **by),
        "f1_label_2": metrics.f1_score(truth, predicted, average=None, **by)[2],
    }
    assert {name: ours[name] for name in expected} == pytest.approx(expected)


def test_more_clips_of_the_same_patients_do_not_narrow_an_interval():
    truth = np.arange(20) % 2

    def interval(copies):
        rows = (np.eye(2, dtype=bool)[truth], truth ^ (np.arange(20) < 5), truth / 2, np.arange(20))
        return Outcomes(*(each.repeat(copies, 0) for each in rows)).summary()["measures"][
            "accuracy"
        ]

    assert interval(1) == interval(30)
    assert interval(1)["interval"][0] < 0.65 < interval(1)["value"] == 0.75


def test_what_the_labels_cannot_tell_is_not_reported():
    allowed = np.array([[1, 0, 0, 0], [0, 1, 1, 1]] * 5, bool)
    measures = Outcomes(
        allowed, np.array([0, 3] * 5), np.array([0.1, 0.9] * 5), np.arange(10)
    ).summary()["measures"]
    assert measures["accuracy"]["value"] == 1
    assert measures["weighted_kappa"] is None and measures["f1_label_0"] is None
