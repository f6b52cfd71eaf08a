"""An export of many clips beside a plain copy of the same clips. Both end with their data on disk."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import click

from benchmarks.inputs import small_clips
from benchmarks.long_clips import lusweb_with_peak
from inference.outputs import CLIP, GZIPPED, OUTLINES, TIMELINE
from lusweb.cli.processes import start_django

CLIPS_AN_EXAM = 8


def first_clip(path):
    """A service with one real run, which the others are then copies of."""
    from django.core.management import call_command

    from lusweb.accounts.models import User
    from lusweb.accounts.people import create_service
    from lusweb.analysis.worker import analyse_clip
    from lusweb.clips.intake import add_clip

    call_command("migrate", verbosity=0)
    admin = User.objects.create(username="admin")
    service = create_service(name="Benchmark", admin=admin)
    patient = service.patient_set.create(name="First", research_consent=True)
    with path.open("rb") as file:
        clip = add_clip(
            exam=service.exam_set.create(patient=patient, operator=admin),
            zone="R1",
            file=file,
            by=admin,
        )
    analyse_clip.run(str(clip.runs.get().pk), 1)
    return clip.runs.get()


def add_copies(run, count, files):
    from django.db import transaction

    from lusweb.reading.models import Answer

    def copy(row, **changes):
        fields = {f.attname: getattr(row, f.attname) for f in row._meta.fields if not f.primary_key}
        return type(row).objects.create(**fields | changes)

    with transaction.atomic():
        for number in range(count):
            if number % CLIPS_AN_EXAM == 0:
                exam = copy(run.clip.exam, patient_id=copy(run.clip.exam.patient).pk)
            again = copy(run, clip_id=copy(run.clip, exam_id=exam.pk).pk)
            copy(run.clip.anonymised, clip_id=again.clip_id, folder=again.folder)
            for prediction in run.predictions.all():
                copy(prediction, run_id=again.pk)
            Answer.objects.create(
                clip_id=again.clip_id,
                reader_id=exam.operator_id,
                grade=1,
                shown=again,
                is_signed=True,
            )
            (files / again.folder).mkdir(parents=True)
            for name in (CLIP, TIMELINE + GZIPPED, OUTLINES + GZIPPED):
                shutil.copyfile(files / run.folder / name, files / again.folder / name)


def timed(work, *arguments):
    os.sync()
    started = time.perf_counter()
    result = work(*arguments)
    os.sync()
    return time.perf_counter() - started, result


@click.command()
@click.option("--clips", default=10_000)
def main(clips):
    with tempfile.TemporaryDirectory() as name:
        data = Path(name, "data")
        os.environ["LUSWEB_DATA"] = str(data)
        start_django()
        run, have = first_clip(small_clips(Path(name))[0]), 1
        for size in (clips // 10, clips):
            add_copies(run, size - have, data / "files")
            copy = ["cp", "-r", "--reflink=never", data / "files/runs", Path(name, "copy")]
            theirs, have = timed(subprocess.check_call, copy)[0], size
            shutil.rmtree(Path(name, "copy"))
            ours, (_, peak) = timed(lusweb_with_peak, "admin", "--user=admin", "export")
            print(
                f"{size:,} clips: {ours:.1f} s, copied in {theirs:.1f} s, {ours / theirs:.2f}x; {peak:.0f} MB"
            )


if __name__ == "__main__":
    main()
