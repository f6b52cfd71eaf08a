"""An admin who waits at the Imports page goes ahead of long jobs."""

import pytest

from lusweb.jobs import leases, turns
from lusweb.research.jobs import start_job
from lusweb.research.models import Job

pytestmark = pytest.mark.admin
LIST_PREVIEW, LIST = ("patients", {"preview": True}), ("patients", {"preview": False})
ARCHIVE_PREVIEW, ARCHIVE = ("archive", {"preview": True}), ("archive", {"preview": False})
EXPORT, TRAINING = ("export", {}), ("train", {})


@pytest.mark.parametrize(
    ("running", "later", "goes_ahead"),
    [
        (EXPORT, LIST_PREVIEW, True),
        (TRAINING, LIST, True),
        (ARCHIVE, ARCHIVE_PREVIEW, True),
        (ARCHIVE_PREVIEW, LIST_PREVIEW, True),
        (LIST, LIST_PREVIEW, False),
        (EXPORT, ARCHIVE, False),
    ],
)
def test_a_long_job_is_paused_for_a_preview_or_a_list(
    clinic, monkeypatch, running, later, goes_ahead
):
    def start(job):
        return start_job(clinic.service, clinic.admin.user, *job)

    def perform(job, progress):
        if job == first:
            started.append(start(later))
        progress("half way")
        assert job.finish()
        finished.append(job)

    monkeypatch.setitem(leases.performers, Job, leases.Performer(perform, 60))
    monkeypatch.setattr(turns, "LOOK_EVERY_S", 0)
    started, finished = [first := start(running)], []
    turns.work_through("jobs")
    assert finished == (started[::-1] if goes_ahead else started)
    assert {job.attempt for job in finished} == {1}
