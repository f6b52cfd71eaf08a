import pytest

from tests.inference.test_lung_map import FPS, geometry, read
from tests.painted_map import scripted_map


@pytest.mark.parametrize(
    ("classifier", "lung_map", "label"),
    [
        (0.6, 0.9, "pleural"),
        (0.6, 0.1, "parenchymal"),
        (0.4, 0.9, "parenchymal"),
        (0.8, 0.1, "pleural"),
    ],
)
def test_the_map_settles_a_view_that_the_starter_only_leans_towards(classifier, lung_map, label):
    where = geometry(frames=2 * FPS)
    view = read(scripted_map(pleural_view=lung_map), where=where, view=[1 - classifier, classifier])
    summary = view.summaries["view"]
    assert summary["label"] == label
    assert (summary["pleural_probability"] >= summary["threshold"]) == (label == "pleural")
