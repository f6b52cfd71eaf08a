from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from inference.runtime.bundle import STARTERS, Bundle
from inference.runtime.runner import Classifier
from inference.runtime.scoring import Scoring
from inference.simulator.clips import SimulatedClip

VIEW, B_LINES = (Bundle.load(STARTERS / task) for task in ("view", "b_lines"))


def with_other_stage(stage, bundle):
    weights = bundle.weights()
    weights[f"members.0.blocks.{stage}.1.bn3.bias"] += 0.5
    return Bundle.pack(bundle.card, weights)


def with_other_preprocessing(bundle):
    other = bundle.card.preprocessing.model_copy(update={"mean": 0.6})
    return replace(bundle, card=bundle.card.model_copy(update={"preprocessing": other}))


@pytest.mark.parametrize(
    ("change", "parts_run", "device"),
    [
        (lambda bundle: bundle, 4, "cpu"),
        (partial(with_other_stage, 1), 6, "cpu"),
        (partial(with_other_stage, 4), 5, "cpu"),
        (partial(with_other_stage, 4), 5, "cpu:0"),
        (with_other_preprocessing, 4, "cpu"),
    ],
)
def test_models_answer_together_as_they_do_alone(change, parts_run, device):
    models = [Classifier(VIEW, device), None, Classifier(change(B_LINES), device)]
    beams = [frame.picture for frame in SimulatedClip(0, aim=2, height_px=160).frames(6)]
    with ThreadPoolExecutor(2) as pool:
        scoring = Scoring(models, pool)
        for beam in beams:
            scoring.add(beam)
        view, nothing, b_lines = scoring.results()
    assert nothing is None
    assert np.allclose(view.log_odds, models[0](beams).log_odds, atol=1e-4)
    assert np.allclose(b_lines.log_odds, models[2](beams).log_odds, atol=1e-4)
    shared = {}
    for model in filter(None, models):
        model.score(np.zeros((1, 128, 128, 1), np.uint8), shared)
    assert len(shared) == parts_run


def test_a_long_clips_scores_keep_their_order_when_they_are_joined_on_the_way(monkeypatch):
    monkeypatch.setattr("inference.runtime.scoring.LOOSE_PARTS", 2)
    model = Classifier(VIEW)
    beams = [frame.picture for frame in SimulatedClip(0, aim=2, height_px=160).frames(22)]
    with ThreadPoolExecutor(2) as pool:
        scoring = Scoring([model], pool)
        for beam in beams:
            scoring.add(beam)
        (scores,) = scoring.results()
    assert np.allclose(scores.log_odds, model(beams).log_odds, atol=1e-4)
