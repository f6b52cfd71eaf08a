import pytest

from tests.painted_map import scripted_map


@pytest.fixture
def map_says(pipeline, monkeypatch):
    """From then on, the worker's lung map gives each sign that probability."""
    return lambda masks=None, **signs: monkeypatch.setitem(
        pipeline.classifiers, "lung_map", scripted_map(masks, **signs)
    )
