"""The worker's job: one clip through the pipeline."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from django.db import transaction

from inference.anonymise.geometry import Geometry
from inference.anonymise.plan import Repair
from inference.anonymise.shapes import Box
from inference.errors import BadBundle
from inference.outputs import CLIP, POSTER, compress_results
from inference.pipeline import Options, Pipeline
from inference.runtime.runner import Classifier
from inference.tasks import TASKS
from lusweb.analysis.models import RegisteredModel
from lusweb.analysis.publishing import publish
from lusweb.analysis.registry import active_model, stored_bundle
from lusweb.clips.anonymising import (
    check_identity,
    facts_of_expired_original,
    needs_anonymising,
    store_anonymised,
    tagged_patient,
)
from lusweb.clips.models import Run
from lusweb.clips.retention import best_source
from lusweb.jobs.leases import Progress, leased_task
from lusweb.storage import files
from lusweb.storage.scratch import scratch_folder

log = logging.getLogger(__name__)


def _device() -> str:
    """`lusweb worker` passes its options to its pool through the environment."""
    return os.environ.get("LUSWEB_WORKER_DEVICE", "cpu")


@cache
def pipeline() -> Pipeline:
    return Pipeline(threads=int(os.environ.get("LUSWEB_WORKER_THREADS", 0)), device=_device())


@lru_cache(8)
def _loaded(entry: RegisteredModel) -> Classifier:
    return Classifier(stored_bundle(entry), _device())


def classifier_of(entry: RegisteredModel) -> Classifier | None:
    """A model that will not load counts as failed. The starter never answers in its name."""
    try:
        return _loaded(entry)
    except (BadBundle, FileNotFoundError):
        log.exception("Model %s could not be loaded", entry.pk)
        return None


@leased_task(Run, time_limit_s=2 * 3600)
def analyse_clip(run: Run, progress: Progress) -> None:
    """A new or repaired clip goes through in one pass. Any other is only read by the models again."""
    entries = filter(None, (active_model(run.clip.service_id, task) for task in TASKS))
    chosen = {entry.task: classifier_of(entry) for entry in entries}
    work = _anonymise_and_predict if needs_anonymising(run.clip) else _predict
    with scratch_folder() as folder:
        work(run, folder, Options(progress=progress, classifiers=chosen))
    log.info("clip analysed", extra={"fields": {"run": run.pk, "attempt": run.attempt}})


def _anonymise_and_predict(run: Run, folder: Path, options: Options) -> None:
    clip = run.clip
    repair = Repair(
        tuple(map(tuple, clip.repair.get("outline", ()))),
        tuple(Box(*box) for box in clip.repair.get("boxes", ())),
        clip.repair.get("automatic_boxes", True),
    )
    options = replace(
        options,
        keep_surround=clip.exam.service.keep_surround,
        repair=repair,
        mm_per_px=facts_of_expired_original(clip).get("mm_per_px"),
    )
    with best_source(clip) as source:
        analysis = pipeline().analyse(source, folder, options)
    with _storing(run, folder) as checksums:
        store_anonymised(run, analysis, {name: checksums.pop(name) for name in (CLIP, POSTER)})
        publish(run, analysis.predictions, checksums)


def _predict(run: Run, folder: Path, options: Options) -> None:
    anonymised, tagged = run.clip.anonymised, tagged_patient(run.clip)
    geometry = Geometry.from_facts(anonymised.facts)
    options = replace(options, mm_per_px=anonymised.facts["mm_per_px"])
    with files.store().on_disk(anonymised.video) as path:
        predictions = pipeline().predict(path, geometry, folder, options)
    with _storing(run, folder) as checksums:
        check_identity(run.clip, tagged)  # The exam may have moved to another patient.
        publish(run, predictions, checksums)


@contextmanager
def _storing(run: Run, folder: Path) -> Iterator[dict[str, str]]:
    """Store the run's files, and give their checksums to the transaction that points to them."""
    compress_results(folder)
    with files.pending(run.folder) as keep:
        checksums = files.put_folder(run.folder, folder)
        with transaction.atomic():
            run.clip.exam.lock()
            yield checksums
            keep()
