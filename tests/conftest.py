import os
from pathlib import Path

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


@pytest.fixture(scope="session")
def pipeline():
    from inference.pipeline import Pipeline

    return Pipeline()


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("LUSWEB_REAL_DATA")
    if not folder or not Path(folder, "blues").is_dir():
        pytest.skip("LUSWEB_REAL_DATA is not set")
    return Path(folder)


@pytest.fixture
def clinic(db, pipeline, monkeypatch):
    from django.core.cache import caches

    from lusweb.core.files import STORES, store
    from tests.clinic import Clinic

    caches["process"].clear()
    for alias in STORES:
        store(alias).prepare()
        for name, _ in list(store(alias).walk()):
            store(alias).remove(name)

    monkeypatch.setattr("lusweb.analysis.tasks.pipeline", lambda: pipeline)
    # A test's rows are in a transaction that the renewing thread could not see.
    monkeypatch.setattr("lusweb.core.leases.RENEW_S", 3600)
    return Clinic.make()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that start servers take turns, in one process, while the rest run in another."""
    for item in items:
        has_server = (
            item.path.parent.name in ("browser", "installs") or "api_fuzzing" in item.path.name
        )
        item.add_marker(pytest.mark.xdist_group("servers" if has_server else "rest"))
