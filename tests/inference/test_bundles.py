import json
import pickle
import shutil
from dataclasses import replace

import onnx
import pytest

from inference.errors import BadBundle
from inference.runtime.bundle import CARD, STARTERS, WEIGHTS, Bundle
from inference.runtime.card import Calibration
from inference.runtime.onnx_backbones import GRAPHS
from inference.runtime.runner import Classifier


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STARTERS / "view", tmp_path / "model")


def test_shipped_weights_are_small_and_say_what_they_are():
    assert sum(path.stat().st_size for path in STARTERS.rglob("*")) < 10e6
    for task in ("view", "b_lines"):
        card = Bundle.load(STARTERS / task, task).card
        assert "simulator" in card.training_data and card.limits
        assert card.figures and all(figure.method for figure in card.figures)


def test_the_graphs_hold_no_weights():
    graphs = [onnx.load(path, load_external_data=False).graph for path in GRAPHS.iterdir()]
    slots = [each for graph in graphs for each in graph.initializer]
    assert len(slots) > 200
    assert not any(each.raw_data or each.float_data for each in slots)


def test_a_pickle_is_refused_and_not_run(folder):
    class Trap:
        def __reduce__(self):
            return (folder / "ran").touch, ()

    (folder / WEIGHTS).write_bytes(pickle.dumps(Trap()))
    with pytest.raises(BadBundle, match="damaged"):
        Classifier(Bundle.load(folder))
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "format"),
        ({"labels": ["one"]}, "labels"),
        ({"architecture": {"outputs": 1, "members": 2}}, "do not fit"),
    ],
)
def test_a_wrong_card_is_named(folder, change, message):
    (folder / CARD).write_text(json.dumps(json.loads((folder / CARD).read_text()) | change))
    with pytest.raises(BadBundle, match=message):
        Classifier(Bundle.load(folder))


def test_the_version_follows_what_can_change_an_answer(folder):
    bundle = Bundle.load(folder)

    def version(**changes):
        return replace(bundle, card=bundle.card.model_copy(update=changes)).version

    assert version(limits=()) == bundle.version != version(calibration=Calibration(offset=1))
