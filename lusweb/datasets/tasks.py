from lusweb.core.leases import Progress, leased_task
from lusweb.datasets.models import Job
from lusweb.datasets.snapshots import make_snapshot

PERFORMERS = {Job.Kind.EXPORT.value: make_snapshot}


@leased_task(Job, time_limit_s=48 * 3600)
def run_job(job: Job, progress: Progress) -> None:
    PERFORMERS[job.kind](job, progress)
