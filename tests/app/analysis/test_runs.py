"""Work that is never lost, and never published twice."""

import errno
import io
import json
import logging
from datetime import timedelta

import cv2
import numpy as np
import pytest
from django.core.files.storage import storages
from django.db import DatabaseError, transaction
from django.utils import timezone

from inference.media.readers import refusals
from lusweb.analysis import worker
from lusweb.analysis.models import Prediction
from lusweb.audit.models import Event
from lusweb.clips import retention
from lusweb.clips.models import Run
from lusweb.exams.models import Clip, Exam
from lusweb.jobs.turns import work_through
from lusweb.storage import files, scratch
from lusweb.storage.models import Disposal
from lusweb.upkeep.inventory import orphans
from lusweb.web.logs import JsonLines
from tests.clinic import work_off
from tests.media import NAME


@pytest.fixture
def sent(monkeypatch):
    messages = []
    monkeypatch.setattr("lusweb.jobs.dispatched.wake_a_worker", messages.append)
    monkeypatch.setattr("lusweb.jobs.dispatched.backlog", messages.count)
    return messages


def let_leases_run_out():
    Run.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    Run.sweep()


def test_redelivery_keeps_one_prediction(clinic, sent, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        clip = clinic.upload(clinic.exam())
    assert sent == ["clips"]
    for _ in range(2):
        work_through(*sent)
    assert Prediction.objects.get(task="view").run == clip.runs.get(is_current=True)


def test_a_lost_message_is_sent_again(clinic, sent):
    Run.sweep()
    assert sent == []
    clinic.upload(clinic.exam())
    for _ in range(2):
        Run.sweep()
    assert sent == ["clips"]


def test_a_slow_worker_cannot_publish_after_its_lease_is_given_away(clinic, monkeypatch):
    run, put_folder = clinic.upload(clinic.exam()).runs.get(), files.put_folder

    def overtaken(*arguments):
        checksums = put_folder(*arguments)
        monkeypatch.setattr(files, "put_folder", put_folder)
        let_leases_run_out()
        work_off()
        return checksums

    monkeypatch.setattr(files, "put_folder", overtaken)
    work_off()
    assert Prediction.objects.get(task="view").run.attempt == 2
    assert {name.split("/")[2] for name, _ in files.store().walk(f"runs/{run.pk}")} == {"2"}


def test_a_clip_that_keeps_killing_its_worker_fails_visibly(clinic):
    clip = clinic.upload(clinic.exam())
    for attempt in (1, 2, 3):
        assert Run.claim(str(clip.runs.get().pk), attempt)
        let_leases_run_out()
    (shown,) = clinic.nurse.call("get", f"exams/{clip.exam_id}/")["clips"]
    assert (shown["state"], shown["failure"]) == ("failed", Run.GAVE_UP)
    assert storages["originals"].exists(clip.original_name)
    clinic.admin.call("post", f"clips/{clip.pk}/runs/")
    work_off()
    assert Prediction.objects.filter(task="view").count() == 1


def test_a_file_that_is_no_clip_does_not_stop_the_exam(clinic):
    exam = clinic.exam()
    clinic.upload(exam, "R1", b"a shopping list")
    clinic.clip(exam, "R2")
    bad, good = clinic.reading(exam)["clips"]
    assert (bad["failure"], bad["prediction"], good["state"]) == (refusals.NOT_A_CLIP, None, "done")


def test_a_failed_model_leaves_a_readable_clip_with_no_grade(clinic, pipeline, monkeypatch):
    monkeypatch.setattr(pipeline.classifiers["b_lines"], "score", lambda *batch: 1 / 0)
    clip = clinic.clip()
    prediction = clinic.reading(clip.exam)["clips"][0]["prediction"]
    assert (prediction["view"], prediction["grade"], prediction["b_line_probability"]) == (
        "parenchymal",
        None,
        None,
    )
    assert "b_lines" not in clinic.physician.call("get", f"clips/{clip.pk}/timeline/")["columns"]
    assert clinic.physician.download(f"clips/{clip.pk}/video/")[4:8] == b"ftyp"


def test_an_unexpected_error_is_retried_and_logged_without_its_text(
    clinic, pipeline, monkeypatch, caplog
):
    def fail(*arguments):
        raise ValueError(NAME)

    monkeypatch.setattr(pipeline, "analyse", fail)
    with caplog.at_level(logging.ERROR):
        run = clinic.clip().runs.get()
    assert (run.state, run.attempt) == ("failed", 3)
    lines = [JsonLines().format(each) for each in caplog.records]
    assert json.loads(lines[0])["error"] == "builtins.ValueError" and "Marbury" not in str(lines)


@pytest.mark.parametrize(
    "allocate",
    [lambda: np.ones(2**48, np.uint8), lambda: cv2.resize(np.ones((2, 2)), (2**23, 2**23))],
    ids=["NumPy", "OpenCV"],
)
def test_running_out_of_memory_is_named_as_the_cause(clinic, pipeline, monkeypatch, allocate):
    monkeypatch.setattr(pipeline, "analyse", lambda *arguments: allocate())
    assert clinic.clip().runs.get().failure == Run.OUT_OF_MEMORY


def test_a_full_disk_is_waited_out_and_not_blamed_on_the_clip(clinic, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    run = clinic.upload(clinic.exam()).runs.get()
    with monkeypatch.context() as broken:
        broken.setattr(files, "put_folder", full)
        for attempt in range(1, 6):
            worker.analyse_clip.run(str(run.pk), attempt)
    work_off()
    assert Prediction.objects.get(task="view").run.attempt == 6 and orphans() == []


def test_a_file_whose_row_never_came_is_swept_away_and_cannot_then_be_kept(clinic):
    with files.pending("runs/lost/1") as keep:
        files.store().write("runs/lost/1/clip.mp4", io.BytesIO(b"half"))
        files.dispose_of_due()
        assert files.store().exists("runs/lost/1/clip.mp4") and orphans() == []
        Disposal.objects.update(due_at=timezone.now())
        files.dispose_of_due()
        assert list(files.store().walk()) == []
        with pytest.raises(OSError, match="too long"):
            keep()


def test_only_abandoned_scratch_files_are_cleared(settings, monkeypatch):
    monkeypatch.setattr(scratch, "SETTLED_S", -1)
    (abandoned := settings.SCRATCH / "left").mkdir()
    with scratch.scratch_folder() as in_use:
        scratch.clear_abandoned()
        assert in_use.exists() and not abandoned.exists()


def test_predictions_and_the_audit_log_cannot_be_changed(clinic):
    clinic.clip()
    for change in (
        lambda: Prediction.objects.update(label=3),
        lambda: Event.objects.update(actor="x"),
        Event.objects.all().delete,
    ):
        with pytest.raises(DatabaseError, match="immutable"), transaction.atomic():
            change()
    assert "Marbury" not in str(list(Event.objects.values()))


def test_originals_expire_only_when_nobody_can_need_them(clinic):
    done, held, failed, unread = (
        clinic.clip(),
        clinic.clip(),
        clinic.clip(content=b"?"),
        clinic.clip(),
    )
    for clip in (done, held, failed):
        if clip != failed:
            clinic.answer(clip, grade=0)
        clinic.sign(clip.exam)
    clinic.nurse.call("post", f"clips/{held.pk}/report-identifier/")
    long_ago = timezone.now() - timedelta(days=31)
    Clip.objects.update(created_at=long_ago)
    retention.expire_originals()
    assert not Clip.objects.filter(original_name="").exists()

    Exam.objects.exclude(signed_at=None).update(signed_at=long_ago)
    retention.expire_originals()
    work_off()
    kept = [
        storages["originals"].exists(clip.original_name) for clip in (done, held, failed, unread)
    ]
    assert kept == [False, True, True, True]
    assert set(clinic.admin.get("/held/").context["overdue"]) == {held, failed, unread}
    clinic.physician.call("put", f"clips/{done.pk}/repair/", {"boxes": [[300, 200, 340, 220]]})
    work_off()
    assert done.runs.latest("created_at").is_current
