"""Keep what this release stores, for later releases to open: `python -m tests.stored.make`.

The patient is fictional and the clip is simulated. The model's weights are blank, to keep it small.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
import uuid
from importlib.metadata import version
from pathlib import Path

from lusweb.cli.processes import start_django


def off_the_straight_path(clinic, content):
    """A withdrawn report and its successor, a late clip left unread, and a retake that is no clip."""

    def amend(exam, report, **fields):
        fields["revision"] = clinic.reading(exam)["exam"]["revision"]
        clinic.physician.call("post", f"reports/{report['id']}/addenda/", fields)

    amended = clinic.exam(clinic.patient("Ada Amended"))
    clinic.answer(clinic.clip(amended, content=content), grade=2)
    amend(amended, clinic.sign(amended, plan="80 mg."), text="Wrong dose.", entered_in_error=True)
    report = clinic.sign(amended, plan="40 mg.")
    clinic.clip(amended, "L3", content)
    amend(amended, report, text="Noted.")

    retaken = clinic.exam(clinic.patient("Rex Retaken"), vitals={"consciousness": "unresponsive"})
    clinic.clip(retaken, content=content)
    clinic.clip(retaken, content=b"%PDF", retake=True)


def fill(folder):
    from django.core.management import call_command
    from django.db import connection
    from django.test.utils import setup_test_environment

    from inference.runtime.bundle import STARTERS, Bundle
    from lusweb.analysis import registry
    from lusweb.clips import uploads
    from tests.clinic import Clinic, predicted
    from tests.media import lung_pictures, write_video

    setup_test_environment()
    call_command("migrate", verbosity=0)
    clinic, starter = Clinic.make(), Bundle.load(STARTERS / "b_lines")
    exam = clinic.exam(vitals={"spo2": 93, "temperature": 37.4}, history="Zoë’s note, 欧")
    clip = clinic.clip(
        exam, content=write_video(folder / "a.mp4", lung_pictures()[1][:12], fps=10).read_bytes()
    )
    clinic.clip(exam, "R2", b"a shopping list")
    clinic.answer(clip, grade=1, shown=predicted(clip).pk)
    report = clinic.sign(exam)
    clinic.nurse.download(f"reports/{report['id']}/pdf/")
    clinic.export()
    off_the_straight_path(clinic, (folder / "a.mp4").read_bytes())
    clinic.admin.call(
        "post",
        f"services/{clinic.service.pk}/sprints/",
        {"name": "S", "pool": "random", "readers": ["physician2"]},
    )
    blank = Bundle.pack(
        starter.card, {name: 0 * abs(value) for name, value in starter.weights().items()}
    )
    registry.activate(
        registry.register(clinic.service, blank, clinic.admin.user), clinic.admin.user
    )
    where = {"user": clinic.nurse.user, "exam": exam, "zone": "L1"}
    with (folder / "part").open("w+b") as part:
        part.write(b"half")
        part.seek(0)
        uploads.append(uploads.begin(pk=uuid.uuid4(), length=8, **where), 0, part, None)
    connection.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["LUSWEB_DATA"] = str(folder / "data")
        start_django()
        fill(folder)
        subprocess.run([sys.executable, "-m", "lusweb", "backup", folder / "backup"], check=True)
        (folder / "data/secret-key").unlink()
        with tarfile.open(
            Path(__file__).with_name(f"{version('lusweb')}.tar.xz"), "w:xz"
        ) as archive:
            for part in ("data", "backup"):
                archive.add(folder / part, part)
