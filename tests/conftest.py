import hashlib
import os
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_environment():
    """A command that is run in this process sets variables, which later tests' processes would inherit."""
    with patch.dict(os.environ):
        yield


class Remembered:
    def __init__(self, function):
        self._function, self._results = function, {}

    def __call__(self, array, *more):
        if (key := (array.shape, hashlib.sha256(array.tobytes()).digest())) not in self._results:
            self._results[key] = self._function(array, *more)
        return self._results[key]


@pytest.fixture(scope="session")
def pipeline():
    from inference.pipeline import Pipeline

    pipeline = Pipeline()
    # Hundreds of tests send the same few clips. The networks run once for each distinct input.
    pipeline._finder._ocr.text_det = Remembered(pipeline._finder._ocr.text_det)
    for classifier in pipeline.classifiers.values():
        classifier.score = Remembered(classifier.score)
    return pipeline


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("LUSWEB_REAL_DATA")
    if not folder or not Path(folder, "blues").is_dir():
        pytest.skip("LUSWEB_REAL_DATA is not set")
    return Path(folder)


@pytest.fixture
def clinic(db, pipeline, monkeypatch):
    from django.core.cache import caches

    from lusweb.storage.files import STORES, store
    from tests.clinic import Clinic
    from tests.painted_map import without_findings

    caches["process"].clear()
    for alias in STORES:
        store(alias).prepare()
        for name, _ in list(store(alias).walk()):
            store(alias).remove(name)

    monkeypatch.setattr("lusweb.analysis.worker.pipeline", lambda: pipeline)
    lung_map = without_findings(pipeline.classifiers["lung_map"])
    monkeypatch.setitem(pipeline.classifiers, "lung_map", lung_map)
    # A test's rows are in a transaction that the renewing thread could not see.
    monkeypatch.setattr("lusweb.jobs.leases.RENEW_S", 3600)
    return Clinic.make()
