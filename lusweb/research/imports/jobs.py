"""An import is a job that previews, any more that preview again, and one that carries it out."""

from typing import Any

from django.db import transaction

from inference.errors import PlainError
from inference.labelled.sheets import Choices
from lusweb.accounts.models import Service, User
from lusweb.audit.log import record
from lusweb.jobs.leases import Progress
from lusweb.research import staging
from lusweb.research.imports.archive import import_archive
from lusweb.research.imports.outcome import Outcome
from lusweb.research.imports.patient_list import import_patients
from lusweb.research.jobs import start_job
from lusweb.research.models import Job
from lusweb.web.errors import Conflict, Refused


def start_import(
    service: Service, admin: User, options: dict[str, Any], places: dict[str, Any]
) -> Job:
    """Always a preview, which `confirm_import` then carries out."""
    if not places:
        raise Refused("Give an archive of clips, or a sheet of patients.")
    kind = Job.Kind.ARCHIVE if "archive" in places else Job.Kind.PATIENTS
    return start_job(service, admin, kind, options | {"files": places, "preview": True})


def preview_again(earlier: Job, admin: User, changes: dict[str, Any]) -> Job:
    if earlier.kind not in (Job.Kind.ARCHIVE, Job.Kind.PATIENTS):
        raise Conflict("Only an import can be previewed again.")
    # What was chosen for one tab's layout does not hold for another.
    afresh: dict[str, Any] = {"columns": {}, "header_row": None} if "tab" in changes else {}
    options = earlier.options | afresh | changes | {"revises": str(earlier.pk)}
    if options.pop("confirms", None) and earlier.state == Job.State.DONE:
        tabs = (earlier.result.get("sheet") or {}).get("tabs", [])
        read = [tab["place"] for tab in tabs if tab["is_read"]]
        options["imported_tabs"] = options.get("imported_tabs", []) + read
    return start_import(earlier.service, admin, options, options["files"])


@transaction.atomic
def confirm_import(preview: Job, admin: User) -> Job:
    """Asking twice gives the same import, unless that one failed."""
    preview.refresh_from_db(from_queryset=Job.objects.select_for_update())
    if not preview.options.get("preview") or preview.state != Job.State.DONE:
        raise Conflict("Only a finished preview can be imported.")
    imports = preview.service.job_set.filter(options__confirms=str(preview.pk))
    if earlier := imports.exclude(state=Job.State.FAILED).first():
        return earlier
    options = preview.options | {"preview": False, "confirms": str(preview.pk)}
    return start_job(preview.service, admin, preview.kind, options)


def run_import(job: Job, progress: Progress) -> None:
    places, outcome = (
        job.options["files"],
        Outcome(imported_tabs=job.options.get("imported_tabs", [])),
    )
    try:
        with (
            staging.opened(places.get("archive")) as archive,
            staging.opened(places.get("sheet")) as sheet,
        ):
            if archive:
                import_archive(job, archive, sheet, _choices(job.options), outcome, progress)
            else:
                assert sheet
                import_patients(job, sheet, _choices(job.options), outcome, progress)
    except PlainError:
        if outcome.sheet:  # With the columns before them, the admin can answer the question.
            job.move(since=Job.State.RUNNING, result=outcome.as_json())
        raise
    if job.finish(**outcome.as_json()) and not job.options["preview"]:
        record(
            job.started_by, f"{job.kind}.imported", job, consent_basis=job.options["consent_basis"]
        )
        if not outcome.tabs_left:
            staging.discard(places)


def _choices(options: dict[str, Any]) -> Choices:
    columns = options.get("columns", {})
    if options.get("label_column") and "archive" in options["files"]:
        columns = {"label": options["label_column"]} | columns
    return Choices(columns, options.get("tab"), options.get("encoding"), options.get("header_row"))
