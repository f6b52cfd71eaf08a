import csv
import hashlib
import io
import json
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from django.utils import timezone

from inference.labelled.sheets import as_cell
from lusweb.cli import main
from lusweb.research.exports.pseudonyms import Pseudonyms
from tests.clinic import predicted, work_off
from tests.media import NAME, clip_bytes, read_all

pytestmark = pytest.mark.admin


def opened(clinic, job):
    return zipfile.ZipFile(
        io.BytesIO(clinic.admin.download(f"snapshots/{job['snapshot']['id']}/file/"))
    )


def table(archive, name):
    return list(csv.DictReader(io.StringIO(archive.read(name).decode())))


def signed(clinic, clip, **findings):
    clinic.answer(clip, **findings)
    return clinic.sign(clip.exam)


def test_an_export_has_predictions_and_feedback_and_nothing_that_identifies(clinic):
    patient = clinic.patient(identifier="MRN-55501")
    exam = clinic.exam(patient, indication=NAME, history=NAME, not_scanned={"L4": NAME})
    agreed, disputed = (clinic.clip(exam, zone) for zone in ("R1", "R2"))
    shown = predicted(agreed)
    clinic.answer(agreed, grade=shown.grade, shown=shown.pk, heatmap_plausible=True, comment=NAME)
    clinic.answer(agreed, grade=3, first_frame=2, last_frame=3)
    clinic.answer(disputed, grade=1)
    clinic.sign(exam)
    options = {"name": NAME, "pool": "random", "readers": ["physician2"]}
    sprint = clinic.admin.call("post", f"services/{clinic.service.pk}/sprints/", options)
    read = {"clip": disputed.pk, "outcome": "label", "grade": 2, "seconds": 3}
    clinic.physician2.call("post", f"sprints/{sprint['id']}/turn/", read)
    clinic.clip(exam, "R3")
    clinic.clip(clinic.exam(clinic.patient("No Consent", research_consent=False)))
    clinic.clip(exam, "L1", clip_bytes(intrusion="label"))

    archive = opened(clinic, job := clinic.export(frames=True, heatmaps=True))
    assert hashlib.sha256(archive.fp.getvalue()).hexdigest() == job["snapshot"]["sha256"]
    rows = {row["zone"]: row for row in table(archive, "clips.csv")}
    assert {zone: (row["label_source"], row["label_grade"]) for zone, row in rows.items()} == {
        "R1": ("clinical", str(shown.grade)),
        "R2": ("disputed", ""),
        "R3": ("unreviewed", ""),
    }
    assert float(rows["R1"]["model_b_line_probability"]) == shown.b_line_probability
    first = next(row for row in table(archive, "answers.csv") if row["clip"] == rows["R1"]["clip"])
    assert (first["agreed"], first["heatmap_plausible"], first["shown_b_line_model"]) == (
        "True",
        "True",
        shown.b_line_model,
    )
    frames = table(archive, "frames.csv")
    assert len(frames) == 45 and [row["frame"] for row in frames if row["label_grade"] == "3"] == [
        "2",
        "3",
    ]

    sums = dict(line.split()[::-1] for line in archive.read("SHA256SUMS").decode().splitlines())
    assert sums == {
        name: hashlib.sha256(archive.read(name)).hexdigest() for name in archive.namelist()[:-1]
    }
    assert len(sums) == 4 + 3 * (1 + 1 + 2 + 15)
    everything = archive.fp.getvalue()
    today = timezone.now().date().isoformat()
    for secret in (
        "Marbury",
        "MRN-55501",
        "1941-03",
        today,
        "physician",
        patient.pk,
        exam.pk,
        agreed.pk,
        agreed.sha256,
    ):
        assert str(secret).encode() not in everything
    assert {entry.date_time[0] for entry in archive.infolist()} == {1980}


def test_withdrawal_blocks_earlier_exports_and_lists_who_took_them(clinic):
    leaving, _ = clinic.clip().exam.patient, clinic.clip()
    first = clinic.export()
    before = table(opened(clinic, first), "clips.csv")
    clinic.nurse.call("patch", f"patients/{leaving.pk}/", {"research_consent": False})
    assert (
        "withdrawn"
        in clinic.admin.call("get", f"snapshots/{first['snapshot']['id']}/file/", expect=409)[
            "detail"
        ]
    )
    assert [
        each["actor"]
        for each in clinic.admin.call("get", f"jobs/{first['id']}/")["snapshot"]["downloads"]
    ] == ["admin"]
    (after,) = table(opened(clinic, clinic.export()), "clips.csv")
    assert after in before and len(before) == 2


def test_the_box_of_an_exported_heatmap_frames_the_beam_in_the_exported_clip(clinic, tmp_path):
    clinic.clip()
    archive = opened(clinic, clinic.export(heatmaps=True))
    (row,) = table(archive, "clips.csv")
    left, top, right, bottom = (
        int(row[f"heatmap_{side}"]) for side in ("left", "top", "right", "bottom")
    )
    pixels = read_all(Path(archive.extract(row["file_name"], tmp_path)))[0].pixels.astype(float)
    inside = pixels[top:bottom, left:right]
    assert inside.sum() > 0.98 * pixels.sum() and inside.size < 0.8 * pixels.size


def test_a_clip_that_is_analysed_again_is_exported_and_counted_once(clinic):
    shown = predicted(clip := clinic.clip())
    signed(clinic, clip, grade=shown.grade, shown=shown.pk)
    before = opened(clinic, clinic.export(heatmaps=True))
    clinic.admin.call("post", f"clips/{clip.pk}/runs/")
    work_off()
    assert predicted(clip).pk != shown.pk
    after = opened(clinic, clinic.export(heatmaps=True))
    assert after.namelist() == before.namelist()
    assert table(after, "answers.csv") == table(before, "answers.csv")
    assert len(table(after, "frames.csv")) == len(table(before, "frames.csv"))
    assert clinic.admin.call("get", "dashboard/")["agreement"]["unblind"]["answers"] == 1


def test_the_datasheet_explains_every_key_of_the_geometry(clinic):
    clinic.clip()
    archive = opened(clinic, clinic.export())
    (row,) = table(archive, "clips.csv")
    datasheet, geometry = archive.read("README.md").decode(), json.loads(row["geometry"])
    assert geometry and [key for key in geometry if f"`{key}`" not in datasheet] == []


def test_filters_and_cancelling(clinic):
    exam = clinic.exam()
    signed(clinic, clinic.clip(exam), grade=0)
    clinic.answer(clinic.clip(clinic.exam(), "R4", clip_bytes(kind="pleural")), view="pleural")
    for options, zone in (({"view": "pleural"}, "R4"), ({"labelled_only": True}, "R1")):
        assert [
            row["zone"] for row in table(opened(clinic, clinic.export(**options)), "clips.csv")
        ] == [zone]
    assert clinic.export(until="2001-01-01")["snapshot"] is None
    job = clinic.admin.call("post", f"services/{clinic.service.pk}/exports/", {})
    clinic.admin.call("delete", f"jobs/{job['id']}/")
    work_off()
    assert clinic.admin.call("get", f"jobs/{job['id']}/")["failure"] == "Cancelled."


def test_an_export_trains_a_model_that_is_then_tested_on_other_patients(clinic, tmp_path):
    names, wanted = Pseudonyms(clinic.service), ["train", "train", "train", "test"]
    while wanted:
        if (split := names.split((patient := clinic.patient()).pk)) in wanted:
            wanted.remove(split)
            aim = 3 * (len(wanted) % 2)
            for grade in (aim, 1):
                clip = clinic.clip(clinic.exam(patient), content=clip_bytes(aim=grade))
                signed(clinic, clip, grade=grade)
    (export := tmp_path / "export.zip").write_bytes(opened(clinic, clinic.export()).fp.getvalue())
    small = [
        f"--set={each}"
        for each in ("epochs=1", "steps_per_epoch=1", "batch=2", "frames_per_clip=1")
    ]
    source, model = f"--from={export}", tmp_path / "model"
    trained = CliRunner().invoke(
        main, ["train", "b-lines", source, "--base=starter-b-lines", f"--out={model}", *small]
    )
    assert trained.exit_code == 0, trained.output
    assert "6 clips of 3 patients" in (model / "card.json").read_text()
    tested = CliRunner().invoke(
        main, ["evaluate", str(model), source, "--split=train", "--split=test", f"--out={tmp_path}"]
    )
    assert "2 clips of 1 patients" in json.loads(tested.stdout)["method"]


@pytest.mark.parametrize("text", ["=1+1", "+x", "-x", "@SUM(A1)", "\t=1"])
def test_a_cell_never_becomes_a_formula(text):
    assert (as_cell(text), as_cell(-1.5), as_cell("plain")) == (f"'{text}", -1.5, "plain")


def test_a_double_click_starts_one_export(clinic):
    path = f"services/{clinic.service.pk}/exports/"
    jobs = [clinic.admin.call("post", path, each)["id"] for each in ({}, {}, {"frames": True})]
    assert jobs[0] == jobs[1] != jobs[2]
