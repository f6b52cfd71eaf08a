"""Choosing a model, and changing it once."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lusweb.analysis.registry import active_model
from lusweb.research.training.conclusion import MEASURES, conclude
from tests.app.research.test_model_loop import bundle_zip

pytestmark = pytest.mark.admin
UP, DOWN, EITHER = [0.01, 0.2], [-0.2, -0.01], [-0.1, 0.1]


def test_a_change_that_names_the_model_in_service_happens_once(clinic):
    service = f"services/{clinic.service.pk}/"
    for name in ("first", "second"):
        clinic.job("models/", bundle=bundle_zip(name=name))
    second, first = clinic.admin.call("get", f"{service}models/")
    for _ in range(2):
        clinic.admin.call("post", f"models/{first['id']}/activate/", {"replaces": ""})
    stale = clinic.admin.call("post", f"models/{second['id']}/activate/", {"replaces": ""}, 409)
    assert first["version"] in stale["detail"]
    clinic.admin.call("post", f"models/{second['id']}/activate/", {"replaces": first["version"]})
    assert clinic.admin.call("get", f"{service}models/")[0]["rolls_back_to"] == first["version"]

    for status in (204, 409):
        options = {"task": "b_lines", "replaces": second["version"]}
        clinic.admin.call("post", f"{service}roll-back/", options, status)
    assert active_model(clinic.service.pk, "b_lines").version == first["version"]
    clinic.admin.call("post", f"{service}roll-back/", {"task": "b_lines"})
    assert active_model(clinic.service.pk, "b_lines") is None


def measures(**intervals):
    return {name: {"difference": {"interval": intervals.get(name, EITHER)}} for name in MEASURES}


@pytest.mark.parametrize(
    ("intervals", "patients", "verdict", "words"),
    [
        ({"auc": UP, "calibration_error": DOWN}, 20, "better", "better in AUC, calibration"),
        ({"auc": UP}, 19, "too_few", "Too few patients"),
        ({"auc": UP, "sensitivity": DOWN}, 40, "mixed", "worse in sensitivity"),
        ({"calibration_error": UP}, 40, "worse", "worse in calibration"),
        ({"specificity": UP}, 40, "unclear", "gain in specificity"),
        ({"auc": [0, 0.2], "accuracy": None}, 40, "unclear", "not been shown"),
    ],
)
def test_a_comparison_ends_in_a_conclusion(intervals, patients, verdict, words):
    found = conclude(measures(**intervals), patients)
    assert found["verdict"] == verdict and words in found["text"]


@given(st.fixed_dictionaries(dict.fromkeys(MEASURES, st.sampled_from([UP, DOWN, EITHER]))))
def test_if_one_model_is_better_then_the_other_is_worse(intervals):
    swapped = {name: [-high, -low] for name, (low, high) in intervals.items()}
    if conclude(measures(**intervals), 30)["verdict"] == "better":
        assert conclude(measures(**swapped), 30)["verdict"] == "worse"
