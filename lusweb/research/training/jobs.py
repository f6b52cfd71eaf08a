"""Training, checking, comparing and running models, on the job worker."""

from dataclasses import replace
from functools import partial

from inference.errors import PlainError
from inference.evaluation.evaluate import score_clips, unseen_part
from inference.labelled.exports import read_export
from inference.progress import Step
from inference.runtime.bundle import Bundle
from inference.runtime.runner import Classifier
from inference.tasks import TASKS, task_named
from lusweb.analysis import registry
from lusweb.analysis.worker import analyse_clip
from lusweb.audit.log import record
from lusweb.clips.models import Run
from lusweb.jobs.leases import Progress
from lusweb.research import staging
from lusweb.research.exports.pseudonyms import SPLITS, Pseudonyms
from lusweb.research.exports.snapshots import check_usable
from lusweb.research.models import Job, Snapshot
from lusweb.research.training.comparison import compared
from lusweb.research.training.conclusion import conclude
from lusweb.research.training.earlier_clips import (
    PENDING,
    queue_again,
    unread_runs,
    version_in_service,
)
from lusweb.research.training.process import run_training
from lusweb.storage import files
from lusweb.storage.scratch import scratch_folder


def _snapshot(job: Job) -> Snapshot:
    check_usable(snapshot := job.service.snapshot_set.get(pk=job.options["snapshot"]))
    record(job.started_by, "export.used", snapshot, job=job.pk)
    return snapshot


def _finish_with(job: Job, bundle: Bundle) -> None:
    job.finish(version=registry.register(job.service, bundle, job.started_by).version)


def train_model(job: Job, progress: Progress) -> None:
    options, snapshot = job.options, _snapshot(job)
    task = TASKS[options["task"]]
    with files.store().on_disk(snapshot.file_name) as export, scratch_folder() as folder:
        arguments = [
            task.command_name,
            f"--from={export}",
            f"--out={folder / 'model'}",
            f"--name={options['name']}",
            f"--preset={options['preset']}",
            *(f"--set={each}" for each in options["changes"]),
        ]
        if options["fine_tune"]:
            registry.active_bundle(job.service_id, task.name).save(folder / "base")
            arguments.append(f"--base={folder / 'base'}")
        run_training(arguments, partial(_show_percent, progress))
        check_usable(snapshot)  # A patient may have withdrawn meanwhile.
        _finish_with(job, Bundle.load(folder / "model"))


def _show_percent(progress: Progress, step: Step) -> None:
    progress(f"{step.stage}: {100 * step.done // step.total}%")


def check_upload(job: Job, progress: Progress) -> None:
    with staging.opened(job.options["files"]["bundle"]) as path, scratch_folder() as folder:
        assert path
        bundle = Bundle.unzip(path, folder)
        task_named(bundle.card.task)
        Classifier(bundle)  # It must load, and give an answer.
    _finish_with(job, bundle)
    staging.discard(job.options["files"])


def _show_clips(progress: Progress, role: str, step: Step) -> None:
    progress(f"{role}: {step.done:,} of {step.total:,} clips")


def compare_models(job: Job, progress: Progress) -> None:
    """Both on the same clips, of patients that neither trained on, resampled together."""
    snapshot, entry = _snapshot(job), job.service.registeredmodel_set.get(pk=job.options["model"])
    bundles = {
        "candidate": registry.stored_bundle(entry),
        "active": registry.active_bundle(job.service_id, entry.task),
    }
    # A model trained from a folder knows its clips by the originals' hashes, not by pseudonyms.
    names, members = (
        Pseudonyms(job.service),
        snapshot.members.values_list("clip_id", "clip__sha256"),
    )
    hashes = {names.name("clip", pk): sha256[:16] for pk, sha256 in members}
    with files.store().on_disk(snapshot.file_name) as export, scratch_folder() as folder:
        data = read_export(TASKS[entry.task], export, tuple(SPLITS), folder)
        data = replace(
            data,
            clips=[replace(c, marks=(*c.marks, hashes[c.name])) for c in data.clips if c.label],
        )
        for bundle in bundles.values():
            data = unseen_part(bundle.card, data)
        scored = {
            role: score_clips(bundle, data, partial(_show_clips, progress, role))
            for role, bundle in bundles.items()
        }
    table = compared(bundles, scored)
    check_usable(snapshot)  # A patient may have withdrawn meanwhile.
    job.finish(
        **{role: bundle.version for role, bundle in bundles.items()},
        clips=len(data.clips),
        patients=len(data.patients),
        measures=table,
        conclusion=conclude(table, len(data.patients)),
    )


def reanalyse(job: Job, progress: Progress) -> None:
    """A clip at a time, the latest first, so that it can be paused or cancelled and floods no queue."""
    service, task = job.service, job.options["task"]
    version = version_in_service(service, task)
    unread = unread_runs(service, job.options).order_by("-clip__created_at")
    clips, done, failed = list(unread.values_list("clip_id", flat=True)), 0, 0
    for index, clip in enumerate(clips):
        progress(f"{index:,} of {len(clips):,} clips")
        if version_in_service(service, task) != version:
            raise PlainError(
                f"This stopped because {version} was taken out of service. Clips read by it: "
                f"{done:,}. To replace those results, run the model now in service over earlier clips."
            )
        if run := queue_again(clip, service, job.options):
            analyse_clip.run(str(run.pk), run.attempt)
            is_read = run.predictions.filter(task=task).exists()
            has_ended = Run.objects.filter(pk=run.pk).exclude(state__in=PENDING).exists()
            done, failed = done + is_read, failed + (has_ended and not is_read)
    job.finish(version=version, clips=done, failed=failed)
