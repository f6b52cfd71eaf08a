from lusweb.jobs.leases import Progress, leased_task
from lusweb.research.exports.snapshots import make_snapshot
from lusweb.research.imports.jobs import run_import
from lusweb.research.models import Job
from lusweb.research.training.jobs import check_upload, compare_models, reanalyse, train_model

PERFORMERS = {
    "export": make_snapshot,
    "archive": run_import,
    "patients": run_import,
    "train": train_model,
    "upload": check_upload,
    "compare": compare_models,
    "reanalyse": reanalyse,
}


@leased_task(Job, time_limit_s=7 * 24 * 3600)
def run_job(job: Job, progress: Progress) -> None:
    PERFORMERS[job.kind](job, progress)
