"""How long an emergency's clip waits for one busy worker, and what choosing from a long queue costs."""

import statistics
import tempfile
import time
from pathlib import Path

import click

from benchmarks.inputs import FRAMES, pictures_of, small_clips
from benchmarks.installs import clinic_option, running
from benchmarks.screen_cases import write_video
from tests.browser.server import Client, until

EMERGENCY = {"spo2": 85, "breaths": 30, "pulse": 135}
TRIALS, BACKLOG, LONG_FRAMES = 3, 8, 1500
CHOOSING = """
from django.db import transaction
from django.utils import timezone
from benchmarks.timing import seconds
first = Exam.objects.first()
for queue, waiting_since in (("jobs", None), ("clips", timezone.now())):
    with transaction.atomic():
        same = {"service": first.service, "patient": first.patient, "operator": first.operator}
        same["waiting_since"] = waiting_since
        exams = Exam.objects.bulk_create(
            Exam(priority=n % 3 + 1 if n % 50 == 0 else 0, **same) for n in range(12_500)
        )
        clips = Clip.objects.bulk_create(Clip(exam=e, size_bytes=1) for e in exams for _ in range(8))
        Run.objects.bulk_create(Run(clip=clip, queue=queue) for clip in clips)
        taken = seconds(lambda: Run.front_of(queue))
        print(f"Choosing from 100,000 in the {queue} queue: {1000 * taken:.0f} ms")
        transaction.set_rollback(True)
"""


def send(nurse, contents, **details):
    exam = nurse.send_exam({}, **details)
    for content in contents:
        nurse.call("post", f"exams/{exam}/clips/", data={"zone": "R1"}, files={"file": content})
    return exam


def first_clip(nurse, exam):
    return nurse.call("get", f"exams/{exam}/")["clips"][0]


def wait_and_result_s(nurse, content):
    """From the clip's arrival to the start of its analysis, and to its end."""
    exam = send(nurse, [content], vitals=EMERGENCY)
    sent = time.perf_counter()
    until(lambda: first_clip(nurse, exam)["state"] != "queued", pause_s=0.05)
    begun = time.perf_counter()
    until(lambda: first_clip(nurse, exam)["state"] == "done", pause_s=0.05)
    return begun - sent, time.perf_counter() - sent


@click.command()
@clinic_option
def main(clinic):
    with tempfile.TemporaryDirectory() as name, running(clinic) as install:
        if clinic:
            install.kill("worker-2")
        path, long = small_clips(Path(name))[0], Path(name, "long.mp4")
        write_video(long, pictures_of(path)[:FRAMES] * (LONG_FRAMES // FRAMES))
        nurse, content = Client(install, "nurse-0"), path.read_bytes()
        alone = [wait_and_result_s(nurse, content)[1] for _ in range(TRIALS + 1)]
        clip_s = statistics.median(alone[1:])
        busy = send(nurse, [long.read_bytes(), *[content] * BACKLOG])
        trials = []
        while first_clip(nurse, busy)["state"] != "done":
            trials.append(wait_and_result_s(nurse, content))
            time.sleep(2 * clip_s)
        waits, results = (
            [each / clip_s for each in column] for column in zip(*trials, strict=True)
        )
        print(
            f"One clip takes {clip_s:.2f} s. Behind a long clip and {BACKLOG} others, in clips' time, "
            f"{len(trials)} emergencies waited {statistics.median(waits):.2f}, at most "
            f"{max(waits):.2f}, and were done in {statistics.median(results):.2f}, at most "
            f"{max(results):.2f}."
        )
        nurse.analysed(busy, BACKLOG + 1)
        print(install.django(CHOOSING), end="")


if __name__ == "__main__":
    main()
