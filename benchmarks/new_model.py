"""Running a new model over 10,000 clips. All are asked for, but the job is cancelled after a few, so
the time for all is scaled from those. The rows are copies of one clip, and share its file."""

import os
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.inputs import small_clips
from benchmarks.installs import join, populated, running
from benchmarks.memory import family, megabytes
from benchmarks.priority import first_clip, send
from benchmarks.timing import seconds
from inference.anonymise.geometry import Geometry
from inference.pipeline import Options, Pipeline
from inference.runtime.bundle import STARTERS, Bundle
from tests.browser.server import Client, until
from tests.installs.faults import children

TIMED_CLIPS = 8


def put_in_service(user):
    """The starter under another name, which is as dear to run and has read nothing."""
    from lusweb.analysis import registry

    starter = Bundle.load(STARTERS / "b_lines")
    renamed = replace(starter, card=starter.card.model_copy(update={"name": "new"}))
    entry = registry.register(user.memberships.get().service, renamed, user)
    registry.activate(entry, user)
    return entry


def predicting_cpu_s(anonymised):
    from lusweb.storage import files

    pipeline, geometry = Pipeline(), Geometry.from_facts(anonymised.facts)
    options = Options(mm_per_px=anonymised.facts["mm_per_px"])
    with files.store().on_disk(anonymised.video) as path, tempfile.TemporaryDirectory() as folder:
        return seconds(
            lambda: pipeline.predict(path, geometry, Path(folder), options), 3, time.process_time
        )


def cpu_s(pids):
    stats = (Path(f"/proc/{pid}/stat").read_text().split() for pid in pids)
    return sum(int(each[13]) + int(each[14]) for each in stats) / os.sysconf("SC_CLK_TCK")


def clinical_s(nurse, content):
    """From a routine clip's arrival to its result."""

    def one():
        exam, sent = send(nurse, [content]), time.perf_counter()
        until(lambda: first_clip(nurse, exam)["state"] == "done", pause_s=0.05)
        return time.perf_counter() - sent

    return statistics.median(one() for _ in range(3))


@click.command()
@click.option("--clips", default=10_000)
def main(clips):
    with tempfile.TemporaryDirectory() as name, running() as install:
        content = small_clips(Path(name))[0].read_bytes()
        join(populated(install, clips, content))
        from lusweb.accounts.models import User
        from lusweb.analysis.models import Prediction
        from lusweb.clips.models import AnonymisedClip, Run

        real = AnonymisedClip.objects.exclude(folder="").get()
        AnonymisedClip.objects.update(folder=real.folder)
        entry = put_in_service(User.objects.get(username="admin-0"))
        admin, nurse = Client(install, "admin-0"), Client(install, "nurse-0")
        alone_s, idle_s = predicting_cpu_s(real), clinical_s(nurse, content)

        path = f"services/{entry.service_id}/reanalyse/"
        count_s = seconds(lambda: admin.call("get", f"{path}?task=b_lines"), 3)
        began = time.perf_counter()
        job = admin.call("post", path, {"task": "b_lines"})["id"]
        asked_s = time.perf_counter() - began
        read = Prediction.objects.filter(model=entry.version, run__queue="jobs")

        def after(count):
            done = until(lambda: (done := read.count()) >= count and done, pause_s=0.05)
            pids = family(*children(install.process.pid, "queue=jobs"))
            return done, time.perf_counter(), cpu_s(pids), sum(megabytes(pid)[0] for pid in pids)

        first = after(1)
        last = after(first[0] + TIMED_CLIPS)
        each_s, each_cpu_s = ((last[at] - first[at]) / (last[0] - first[0]) for at in (1, 2))
        busy_s, queued = clinical_s(nurse, content), Run.objects.filter(state="queued").count()
        stage = admin.call("get", f"jobs/{job}/")["stage"]
        admin.call("delete", f"jobs/{job}/")
        print(
            f"Counting {clips:,} clips: {1000 * count_s:.0f} ms; asking for them: "
            f"{1000 * asked_s:.0f} ms; until the first is read: {first[1] - began:.1f} s\n"
            f"A clip of {real.facts['frames']} frames: {each_cpu_s:.2f} s of CPU, and {alone_s:.2f} s "
            f"in `Pipeline.predict` alone, {each_cpu_s / alone_s:.2f}x\n"
            f"It takes {each_s:.2f} s; scaled from {last[0] - first[0]} clips, all would take "
            f"{each_s * clips / 3600:.1f} hours\n"
            f"The job worker's RSS: {first[3]:.0f} MB after the first, and {last[3]:.0f} MB after those\n"
            f"A clinical clip: {idle_s:.1f} s, and {busy_s:.1f} s meanwhile, {busy_s / idle_s:.2f}x\n"
            f"Cancelled at {stage}, with {queued} runs in a queue"
        )


if __name__ == "__main__":
    main()
