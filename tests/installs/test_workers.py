"""A real install with its one clip worker: giving way, stopping, dying, and losing its folder."""

import json
import os
import signal

import pytest
import requests

from tests.browser.server import CAST, Client, Server, until
from tests.installs.faults import children
from tests.media import clip_bytes, lung_pictures, write_video

EMERGENCY = {"spo2": 85, "breaths": 30, "pulse": 135}
SERVICE = "print(Membership.objects.get(user__username='admin-0').service_id)"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("workers"))
    server.environment["LUSWEB_LEASE_S"] = "600"  # so that nothing here is mended by the sweeper
    server.environment["LUSWEB_JOBS_LINGER_S"] = "2"
    server.start().django(CAST)
    yield server
    server.kill()


@pytest.fixture(scope="module")
def long_clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("clip") / "long.mp4"
    return write_video(path, lung_pictures()[1] * 40, preset="ultrafast").read_bytes()


def send(nurse, content, **details):
    exam = nurse.send_exam({}, **details)
    nurse.call("post", f"exams/{exam}/clips/", data={"zone": "R1"}, files={"file": content})
    return exam


def clip_of(nurse, exam):
    return nurse.call("get", f"exams/{exam}/")["clips"][0]


def attempts_of(server, exam):
    run = f"Run.objects.get(clip__exam='{exam}')"
    return json.loads(server.django(f"run = {run}; print([run.attempt, run.outages])"))


def worker_of(server):
    return until(lambda: children(server.process.pid, "worker --device"))[0]


def test_an_emergency_overtakes_a_running_long_clip_and_a_backlog(server, long_clip):
    nurse = Client(server, "nurse-0")
    long, waiting = send(nurse, long_clip), send(nurse, clip_bytes())
    until(lambda: clip_of(nurse, long)["stage"])
    nurse.analysed(send(nurse, clip_bytes(), vitals=EMERGENCY), 1)
    assert [clip_of(nurse, exam)["state"] for exam in (long, waiting)] == ["running", "queued"]
    assert nurse.analysed(long, 1)[0]["state"] == nurse.analysed(waiting, 1)[0]["state"] == "done"
    assert attempts_of(server, long) == [1, 0]


@pytest.mark.parametrize("send_signal", [os.kill, os.killpg], ids=["as Docker", "as systemd"])
def test_sigterm_costs_no_attempt_and_no_lease(server, long_clip, send_signal):
    nurse = Client(server, "nurse-0")
    exam = send(nurse, long_clip)
    until(lambda: clip_of(nurse, exam)["stage"])
    send_signal(stopped := worker_of(server), signal.SIGTERM)
    until(lambda: worker_of(server) != stopped)
    assert nurse.analysed(exam, 1)[0]["state"] == "done" and attempts_of(server, exam) == [2, 1]
    assert '"ERROR"' not in server.log.read_text()


def test_a_process_that_is_killed_is_put_down_to_memory(server, long_clip):
    nurse = Client(server, "nurse-0")
    exam = send(nurse, long_clip)
    until(lambda: clip_of(nurse, exam)["stage"])
    os.kill(children(worker_of(server), "spawn_main")[0], signal.SIGKILL)
    until(lambda: "out of memory" in server.log.read_text())
    server.django(
        "from datetime import timedelta\n"
        "from unittest.mock import patch; from django.utils import timezone\n"
        "Run.objects.filter(state='running').update(attempt=3)\n"
        "with patch('django.utils.timezone.now', return_value=timezone.now() + timedelta(hours=1)):\n"
        "    Run.sweep()"
    )
    assert "ran out of memory" in clip_of(nurse, exam)["failure"]


def test_the_job_worker_runs_only_while_there_are_jobs(server):
    def job_workers():
        return children(server.process.pid, "queue=jobs")

    assert not job_workers()
    assert "The jobs worker is alive" in server.lusweb("doctor", "--quick").stdout
    admin, service = Client(server, "admin-0"), server.django(SERVICE).strip()
    logged = server.log.read_text()
    for _ in range(2):
        job = admin.call("post", f"services/{service}/exports/", {})["id"]
        until(lambda job=job: admin.call("get", f"jobs/{job}/")["state"] in ("done", "failed"))
        assert job_workers()
        until(lambda: not job_workers())
    assert server.log.read_text() == logged and "RuntimeWarning" not in logged


def test_nothing_is_served_or_made_while_the_data_folder_is_gone(server):
    nurse, aside = Client(server, "nurse-0"), server.data.with_name("aside")
    server.data.rename(aside)
    assert requests.get(f"{server.url}/healthz", timeout=20).status_code == 503
    assert nurse.post(f"{server.url}/api/patients/", json={}).status_code == 503
    until(lambda: not children(server.process.pid, "lusweb (worker|sweeper)"))
    assert "has gone" in server.log.read_text() and not server.data.exists()
    aside.rename(server.data)
    assert nurse.analysed(send(nurse, clip_bytes()), 1)[0]["state"] == "done"
