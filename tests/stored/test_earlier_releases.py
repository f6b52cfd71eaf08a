"""What each release stored still opens whole. `make.py` adds a release."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.browser.server import Server

STORED = {
    path.name.removesuffix(".tar.xz"): path for path in Path(__file__).parent.glob("*.tar.xz")
}
OPEN_EVERYTHING = """
import json
from django.db import DatabaseError
from lusweb.analysis.registry import active_bundle
from lusweb.datasets.snapshots import why_blocked
from lusweb.reviews.pdf import report_pdf
report, entry = Report.objects.get(), RegisteredModel.objects.get()
changed = []
for model, change in ((Event, {"actor": "x"}), (Prediction, {"grade": 3}), (Report, {"content": {}})):
    try:
        changed.append(model.objects.update(**change))
    except DatabaseError:
        pass
print(json.dumps([
    report.content["history"], report.exam.vitals["temperature"], report_pdf(report).count(b"DCTDecode"),
    Answer.objects.get().grade,
    active_bundle(entry.service_id, "b_lines").version == entry.version,
    why_blocked(Snapshot.objects.get()), changed,
    sum(clip.has_original for clip in Clip.objects.all()), len(Run.objects.get(is_current=True).checksums),
]))
"""


def unpack(release, folder):
    with tarfile.open(STORED[release]) as archive:
        archive.extractall(folder, filter="data")


@pytest.mark.parametrize(
    ("release", "part"), [("0.1.0", "data"), ("0.2.0", "data"), ("0.2.0", "backup")]
)
def test_it_opens(release, part, tmp_path):
    unpack(release, tmp_path)
    install = Server(tmp_path if part == "data" else tmp_path / "new")
    done = (
        install.lusweb("migrate") if part == "data" else install.lusweb("restore", tmp_path / part)
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(install.django(OPEN_EVERYTHING)) == [
        "Zoë’s note, 欧",
        37.4,
        1,
        1,
        True,
        "",
        [],
        2,
        5,
    ]
    found = map(json.loads, install.lusweb("doctor", "--json").stdout.splitlines())
    assert [each["level"] for each in found if each["check"] in ("files", "models")] == ["ok"] * 4
