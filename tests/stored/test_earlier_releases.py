"""What each release stored still opens whole. `make.py` adds a release."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.browser.server import Server
from tests.installs.stack import Stack, missing_programs

STORED = {
    path.name.removesuffix(".tar.xz"): path for path in Path(__file__).parent.glob("*.tar.xz")
}
OPEN_EVERYTHING = """
import io, json, zipfile
from django.db import DatabaseError
from lusweb.analysis.registry import active_bundle
from lusweb.research.exports.snapshots import why_blocked
from lusweb.reports.notice_states import with_states
from lusweb.hospital.dicom.study import write_zip
from lusweb.reports.fhir import report_bundle
from lusweb.reports.pdf import report_pdf
report, entry = Report.objects.earliest("created_at"), RegisteredModel.objects.get()
changed = []
for model, change in (
    (Event, {"actor": "x"}), (Prediction, {"label": 3}), (Report, {"content": {}}), (Addendum, {"text": ""})
):
    try:
        changed.append(model.objects.update(**change))
    except DatabaseError:
        pass
shown = Answer.objects.get(clip__exam=report.exam).shown
waiting = Exam.objects.exclude(waiting_since=None).order_by("created_at")
write_zip(report, "", study := io.BytesIO())
print(json.dumps({
    "DICOM files": len(zipfile.ZipFile(study).namelist()),
    "FHIR": {report_bundle(each)["type"] for each in Report.objects.all()} == {"collection"},
    "typed": [report.content["history"], report.exam.vitals["temperature"]],
    "model said": [each.summary["model"] in report.content["models"] for each in shown.predictions.all()],
    "key frames": report_pdf(report).count(b"DCTDecode"),
    "signed grades": [each.grade for each in Answer.objects.filter(is_signed=True).order_by("grade")],
    "model is active": active_bundle(entry.service_id, "b_lines").version == entry.version,
    "export is blocked": why_blocked(Snapshot.objects.get()),
    "immutable rows changed": changed,
    "originals": sum(clip.has_original for clip in Clip.objects.all()),
    "waiting": [
        [exam.patient.name, exam.priority, exam.clips.to_read().filter(is_reported=False).count()]
        for exam in waiting
    ],
    "notices": {each.text[-6:]: each.state for each in with_states(Notice.objects.all())},
}))
"""
FOUND = {
    "DICOM files": 2,
    "FHIR": True,
    "typed": ["Zoë’s note, 欧", 37.4],
    "model said": [True, True],
    "key frames": 1,
    "signed grades": [1, 2],
    "model is active": True,
    "export is blocked": "",
    "immutable rows changed": [],
    "originals": 6,
    "waiting": [["Ada Amended", 0, 1], ["Rex Retaken", 2, 2]],
    "notices": dict.fromkeys(["ry on.", " dose.", "40 mg.", "Noted."], "in_force"),
}


def unpack(release, folder):
    with tarfile.open(STORED[release]) as archive:
        archive.extractall(folder, filter="data")


@pytest.mark.parametrize("release", STORED)
@pytest.mark.parametrize("part", ["data", "backup"])
def test_it_opens(release, part, tmp_path):
    unpack(release, tmp_path)
    install = Server(tmp_path if part == "data" else tmp_path / "new")
    done = (
        install.lusweb("migrate") if part == "data" else install.lusweb("restore", tmp_path / part)
    )
    assert done.returncode == 0, done.stderr
    check_all_is_there(install)


@pytest.mark.skipif(bool(missing_programs()), reason=f"Not installed: {missing_programs()}")
@pytest.mark.parametrize("release", STORED)
def test_it_opens_on_postgresql_and_s3(release, tmp_path):
    unpack(release, tmp_path)
    with Stack() as stack:
        done = stack.start_services().lusweb("restore", tmp_path / "backup")
        assert done.returncode == 0, done.stderr
        check_all_is_there(stack)


def check_all_is_there(install):
    assert json.loads(install.django(OPEN_EVERYTHING)) == FOUND
    found = map(json.loads, install.lusweb("doctor", "--json").stdout.splitlines())
    assert [each["level"] for each in found if each["check"] in ("files", "models")] == ["ok"] * 5
