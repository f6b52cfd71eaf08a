from typing import Any

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.core.errors import Conflict
from lusweb.core.leases import Progress
from lusweb.datasets import staging
from lusweb.datasets.imports.archive import import_archive
from lusweb.datasets.imports.patient_list import import_patients
from lusweb.datasets.jobs import start_job
from lusweb.datasets.models import Job


def run_import(job: Job, progress: Progress) -> None:
    places: dict[str, Any] = job.terms["files"]
    with (
        staging.opened(places.get("archive")) as archive,
        staging.opened(places.get("sheet")) as sheet,
    ):
        if archive:
            outcome = import_archive(job, archive, sheet, progress)
        else:
            assert sheet
            outcome = import_patients(job, sheet, progress)
    if job.finish(**outcome.as_json()) and not job.terms["preview"]:
        record(
            job.started_by, f"{job.kind}.imported", job, consent_basis=job.terms["consent_basis"]
        )
        staging.discard(places)


def confirm_import(preview: Job, admin: User) -> Job:
    if not preview.terms.get("preview") or preview.state != Job.State.DONE:
        raise Conflict("Only a finished preview can be imported.")
    terms = preview.terms | {"preview": False, "confirms": str(preview.pk)}
    return start_job(preview.service, admin, preview.kind, terms)
