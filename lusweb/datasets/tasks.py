from lusweb.core.leases import Progress, leased_task
from lusweb.datasets.imports.jobs import run_import
from lusweb.datasets.model_jobs import check_upload, compare_models, train_model
from lusweb.datasets.models import Job
from lusweb.datasets.snapshots import make_snapshot

PERFORMERS = {
    "export": make_snapshot,
    "archive": run_import,
    "patients": run_import,
    "train": train_model,
    "upload": check_upload,
    "compare": compare_models,
}


@leased_task(Job, time_limit_s=7 * 24 * 3600)
def run_job(job: Job, progress: Progress) -> None:
    PERFORMERS[job.kind](job, progress)
