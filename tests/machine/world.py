"""What the state machines share: a quick pipeline, a clean database for each run, and a runner."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path

from django.core.cache import caches
from django.db import transaction
from hypothesis import settings
from hypothesis.stateful import RuleBasedStateMachine, run_state_machine_as_test

RUNS = int(os.environ.get("LUSWEB_MACHINE_RUNS", "6"))


class ReplayedPipeline:
    """The real pipeline's results, worked out once for each file and repair."""

    def __init__(self, pipeline, folder):
        self._pipeline, self._folder, self._results = pipeline, folder, {}

    def analyse(self, path, folder, options):
        key = hashlib.sha256(path.read_bytes()).digest(), options.repair
        if key not in self._results:
            kept = Path(tempfile.mkdtemp(dir=self._folder))
            self._results[key] = self._pipeline.analyse(path, kept, options), kept
        analysis, kept = self._results[key]
        shutil.copytree(kept, folder, dirs_exist_ok=True)
        return analysis


class World(RuleBasedStateMachine):
    def __init__(self, clinic):
        super().__init__()
        self.clinic = clinic
        self._start = transaction.savepoint()
        caches["process"].clear()  # It counts each user's requests.

    def teardown(self):
        transaction.savepoint_rollback(self._start)


def play(machine, clinic, pipeline, monkeypatch, folder, steps=40):
    replayed = ReplayedPipeline(pipeline, folder)
    monkeypatch.setattr("lusweb.analysis.worker.pipeline", lambda: replayed)
    chosen = settings(max_examples=RUNS, stateful_step_count=steps)
    run_state_machine_as_test(lambda: machine(clinic), settings=chosen)
