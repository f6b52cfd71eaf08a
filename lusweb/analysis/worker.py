"""The worker's job: one clip through the pipeline."""

import logging
import os
from functools import cache, lru_cache
from typing import Any

from celery.signals import worker_process_init
from django.db import transaction

from inference.anonymise.plan import Repair
from inference.anonymise.shapes import Box
from inference.errors import BadBundle
from inference.pipeline import Options, Pipeline
from inference.runtime.card import TASKS
from inference.runtime.runner import Classifier
from lusweb.analysis.models import RegisteredModel
from lusweb.analysis.publishing import facts_of_expired_original, publish
from lusweb.analysis.registry import active_model, stored_bundle
from lusweb.clips.models import Run
from lusweb.clips.retention import best_source
from lusweb.jobs.leases import Progress, leased_task
from lusweb.jobs.work import JOB_QUEUE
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


@worker_process_init.connect
def load_models(**kwargs: Any) -> None:
    if os.environ.get("LUSWEB_WORKER_QUEUE") != JOB_QUEUE:
        pipeline()


@leased_task(Run, time_limit_s=2 * 3600)
def analyse_clip(run: Run, progress: Progress) -> None:
    clip = run.clip
    repair = Repair(
        tuple(map(tuple, clip.repair.get("outline", ()))),
        tuple(Box(*box) for box in clip.repair.get("boxes", ())),
        clip.repair.get("automatic_boxes", True),
    )
    entries = filter(None, (active_model(clip.service_id, task) for task in TASKS))
    chosen = {entry.task: classifier_of(entry) for entry in entries}
    scale = facts_of_expired_original(clip).get("mm_per_px")
    options = Options(clip.exam.service.keep_surround, repair, progress, chosen, mm_per_px=scale)
    with best_source(clip) as source, scratch_folder() as folder:
        analysis = pipeline().analyse(source, folder, options)
        with files.pending(run.folder) as keep:
            checksums = files.put_folder(run.folder, folder)
            with transaction.atomic():
                publish(run, analysis, checksums)
                keep()
    log.info("clip analysed", extra={"fields": {"run": run.pk, "attempt": run.attempt}})
