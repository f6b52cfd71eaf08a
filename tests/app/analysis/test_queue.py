"""The sickest first: which work is taken next, and what is paused for what."""

import threading
import uuid
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from lusweb.clips.models import AnonymisedClip, Run
from lusweb.exams.models import Clip
from lusweb.jobs import leases, turns
from lusweb.jobs.work import PAUSED
from lusweb.research.jobs import start_job
from lusweb.research.models import Job

EMERGENCY = {"spo2": 85, "breaths": 30, "pulse": 135}


class Bench:
    """Stands in for the pipeline: work takes two steps, and `meanwhile` acts before the first."""

    def __init__(self):
        self.finished, self.meanwhile = [], {}

    def perform(self, work, progress):
        self.meanwhile.pop(work.pk, lambda: None)()
        progress("reading")
        progress("classifying")
        assert work.move(since="running", state="done")
        self.finished.append(work.pk)

    def order(self, queue="clips"):
        turns.work_through(queue)
        return self.finished


@pytest.fixture
def bench(clinic, monkeypatch):
    bench = Bench()
    for kind in (Run, Job):
        monkeypatch.setitem(leases.performers, kind, leases.Performer(bench.perform, 60))
    monkeypatch.setattr(turns, "LOOK_EVERY_S", 0)
    return bench


def queued(exam, *, size_bytes=100, again=False, queue="clips"):
    clip = Clip.objects.create(exam=exam, zone="R1", size_bytes=size_bytes)
    if again:
        Run.objects.create(clip=clip, queue=queue, state="done", is_current=True)
        AnonymisedClip.objects.create(clip=clip, begun_at=clip.created_at, facts={}, checksums={})
    return Run.objects.create(clip=clip, queue=queue).pk


@pytest.mark.parametrize("backlog", [1, 40])
def test_work_is_taken_by_priority_and_first_analyses_come_first(clinic, bench, backlog):
    routine, worried = clinic.exam(), clinic.exam(worried=True)
    emergency, signed = clinic.exam(vitals=EMERGENCY), clinic.exam(vitals=EMERGENCY)
    signed.touch(waiting_since=None)
    last = [queued(signed, again=True) for _ in range(backlog)]
    fourth = [queued(routine) for _ in range(backlog)]
    third, second, first = queued(worried), queued(emergency, again=True), queued(emergency)
    assert bench.order() == [first, second, third, *fourth, *last]


def test_a_correction_moves_clips_that_are_waiting(clinic, bench):
    mistyped, worsened = clinic.exam(vitals=EMERGENCY), clinic.exam()
    down, level, up = queued(mistyped), queued(clinic.exam(worried=True)), queued(worsened)
    clinic.correct(mistyped, vitals={"spo2": 97, "breaths": 16, "pulse": 70})
    clinic.correct(worsened, vitals=EMERGENCY)
    assert bench.order() == [up, level, down]


def test_a_running_clip_is_paused_for_an_emergency_at_no_cost(clinic, bench):
    long, routine, emergency = queued(clinic.exam()), queued(clinic.exam()), clinic.exam()
    stages, sick = [], queued(emergency)
    bench.meanwhile[long] = lambda: clinic.correct(emergency, vitals=EMERGENCY)
    bench.meanwhile[sick] = lambda: stages.append(Run.objects.get(pk=long).stage)
    assert bench.order() == [sick, long, routine] and stages == [PAUSED]
    assert set(Run.objects.values_list("attempt", flat=True)) == {1}


def test_an_emergencys_long_clip_gives_way_to_its_short_ones_only(clinic, bench):
    exam = clinic.exam(vitals=EMERGENCY)
    long, as_long, short = (queued(exam, size_bytes=size) for size in (1000, 900, 100))
    assert bench.order() == [short, long, as_long]


def test_paused_work_finishes_though_emergencies_never_stop(clinic, bench, monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_PAUSE_S", 0.05)
    long, exam = queued(clinic.exam()), clinic.exam(vitals=EMERGENCY)

    def another():
        if long not in bench.finished and len(bench.finished) < 500:
            bench.meanwhile[queued(exam)] = another

    bench.meanwhile[long] = another
    assert 0 < bench.order().index(long) < 500


def test_a_job_waits_for_no_clip_of_an_archive(clinic, bench):
    exam, jobs = clinic.exam(), []
    running, *archive = (queued(exam, queue="jobs") for _ in range(20))
    bench.meanwhile[running] = lambda: jobs.append(
        start_job(clinic.service, clinic.admin.user, "patients", {}).pk
    )
    assert bench.order("jobs") == [*jobs, running, *archive]


def test_a_paused_clip_is_not_blamed_when_its_worker_dies(clinic):
    paused = queued(clinic.exam())
    for attempt in range(1, 6):
        assert Run.claim(paused, attempt)
        Run.objects.update(stage=PAUSED, lease_until=timezone.now())
        Run.sweep()
    assert Run.objects.get().state == "queued"


def test_work_that_was_put_off_waits_its_time(clinic, bench):
    Run.claim(run := queued(clinic.exam()), 1).put_off()
    assert bench.order() == []
    Run.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    assert bench.order() == [run]


def test_a_stopping_worker_hands_back_all_that_it_holds(clinic, bench, monkeypatch):
    stopping = threading.Event()
    for module in (leases, turns):
        monkeypatch.setattr(module, "stopping", stopping)
    long, emergency = queued(clinic.exam()), clinic.exam(vitals=EMERGENCY)
    bench.meanwhile[long] = lambda: bench.meanwhile.update({queued(emergency): stopping.set})
    assert bench.order() == []
    assert [(run.state, run.attempt - run.outages) for run in Run.objects.all()] == [
        ("queued", 1)
    ] * 2
    stopping.clear()
    assert bench.order()[1] == long


@pytest.mark.parametrize("queue", ["clips", "jobs"])
def test_choosing_does_not_read_a_long_queue(clinic, queue):
    if connection.vendor != "sqlite":
        pytest.skip("It counts SQLite's steps")
    exam, steps = clinic.exam(), []
    queued(clinic.exam(vitals=EMERGENCY))
    for _ in range(2):
        clips = [Clip(pk=uuid.uuid4(), exam=exam, size_bytes=1) for _ in range(400)]
        Run.objects.bulk_create(Run(clip=c, queue=queue) for c in Clip.objects.bulk_create(clips))
        counted = []
        connection.connection.set_progress_handler(lambda counted=counted: counted.append(1), 10)
        front = Run.front_of(queue)
        connection.connection.set_progress_handler(None, 0)
        steps.append(len(counted))
    assert front[0].urgency == (3.5 if queue == "clips" else 0.5) and steps[1] < 1.2 * steps[0]
