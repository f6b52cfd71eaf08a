"""Archive in, labels out, a better model into service, and back."""

import csv
import io
import json
import os
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from django.core.files.storage import default_storage

from inference.progress import Step
from inference.runtime.bundle import CARD, STARTERS, WEIGHTS, Bundle
from lusweb.analysis.models import Prediction, RegisteredModel
from lusweb.audit.models import Event
from lusweb.cli import main
from lusweb.research.models import Job
from tests.app.research.test_exports import opened, signed
from tests.clinic import predicted
from tests.media import NAME, clip_bytes, dicom, distinct, read_all, saved, screen_frames, zipped

pytestmark = pytest.mark.admin
SMALL = ["epochs=1", "steps_per_epoch=2", "batch=4", "frames_per_clip=1"]


def labelled_archive():
    """COVID-BLUES if it is at hand, or else simulated clips. LUSWEB_WHOLE_LOOP takes all of it."""
    folder = Path(os.environ.get("LUSWEB_REAL_DATA", "absent"), "blues")
    if not folder.exists():
        files = {f"patient_{n}.mp4": distinct(clip_bytes(aim=3 * (n % 2)), n) for n in range(14)}
        return files, "file,B-lines\n" + "".join(
            f"{name},{n % 2}\n" for n, name in enumerate(files)
        )
    sheet = (folder / "labels.csv").read_text()
    rows = list(csv.DictReader(io.StringIO(sheet)))
    if not os.environ.get("LUSWEB_WHOLE_LOOP"):
        rows = list({row["patient"]: row for row in rows}.values())[:14]
    return {row["file"]: (folder / row["file"]).read_bytes() for row in rows}, sheet


def bundle_zip(**changes):
    starter = Bundle.load(STARTERS / "b_lines")
    card = starter.card.model_copy(update=changes)
    return zipped(
        {
            f"m/{CARD}": card.model_dump_json(),
            f"m/{WEIGHTS}": replace(starter, card=card).packed_weights,
        }
    )


def test_the_whole_loop(clinic):
    clinic.service.pseudonym_key = "fixed, so that the splits are too"
    type(clinic.service).objects.update(pseudonym_key=clinic.service.pseudonym_key)
    files, sheet = labelled_archive()
    result = clinic.imported({"protocol": "blue"}, archive=zipped(files), sheet=sheet.encode())
    assert (result["counts"]["new clips"], result["counts"]["labelled"]) == (len(files), len(files))
    first = {"snapshot": clinic.export()["snapshot"]["id"]}
    trained = clinic.job("train/", first | {"task": "b_lines", "name": "ours", "changes": SMALL})
    assert trained["state"] == "done", trained["failure"]
    (model,) = clinic.admin.call("get", f"services/{clinic.service.pk}/models/")
    learned_from = int(model["card"]["training_data"].split()[0])

    clinic.imported(
        {"name": "Later"},
        archive=zipped({"patient_1.mp4": clip_bytes()}),
        sheet=b"file,B-lines\npatient_1,no\n",
    )
    snapshot = clinic.export()["snapshot"]
    compared = clinic.job(f"models/{model['id']}/compare/", {"snapshot": snapshot["id"]})["result"]
    assert compared["clips"] == snapshot["clip_count"] - learned_from
    accuracy = {role: each["value"] for role, each in compared["measures"]["accuracy"].items()}
    assert accuracy["difference"] == pytest.approx(
        accuracy["candidate"] - accuracy["active"], abs=1e-3
    )

    assert compared["conclusion"]["verdict"] == "too_few" or compared["patients"] >= 20

    before = list(Prediction.objects.order_by("pk").values())
    starter = next(each["model"] for each in before if each["task"] == "b_lines")
    clinic.admin.call("post", f"models/{model['id']}/activate/")
    assert list(Prediction.objects.order_by("pk").values()) == before
    assert predicted(clinic.clip()).b_line_model == model["version"] != starter
    clinic.admin.call("post", f"services/{clinic.service.pk}/roll-back/", {"task": "b_lines"})
    assert predicted(clinic.clip()).b_line_model == starter
    clinic.admin.call("post", f"services/{clinic.service.pk}/roll-back/", {"task": "b_lines"}, 409)
    assert {"model.activated", "model.rolled_back", "export.used"} <= set(
        Event.objects.values_list("action", flat=True)
    )


def test_uploads_are_tried_and_another_scale_is_never_activated(clinic):
    assert "not a zip" in clinic.job("models/", bundle=b"junk")["failure"]
    clinic.job("models/", bundle=bundle_zip(scale="soldati"))
    assert (
        "never converted"
        in clinic.admin.call(
            "post", f"models/{RegisteredModel.objects.get().pk}/activate/", expect=400
        )["detail"]
    )


def test_an_active_model_that_is_lost_says_not_analysed(clinic):
    clinic.job("models/", bundle=bundle_zip(name="lost"))
    entry = RegisteredModel.objects.get()
    clinic.admin.call("post", f"models/{entry.pk}/activate/")
    default_storage.delete(f"{entry.folder}/{WEIGHTS}")
    prediction = predicted(clinic.clip())
    assert (prediction.view, prediction.b_line_model, prediction.grade) == ("parenchymal", "", None)


def test_training_names_the_missing_extra_and_a_cancel_stops_it(clinic, monkeypatch):
    for aim in (0, 3):
        signed(clinic, clinic.clip(content=clip_bytes(aim=aim)), grade=aim)
    options = {"snapshot": clinic.export()["snapshot"]["id"], "task": "b_lines", "name": "m"}
    with monkeypatch.context() as bare:
        bare.setattr("lusweb.research.training.starting.find_spec", lambda name: None)
        assert (
            "pip install"
            in clinic.admin.call("post", f"services/{clinic.service.pk}/train/", options, 400)[
                "detail"
            ]
        )

    def cancelled_meanwhile(command, progress):
        clinic.admin.call("delete", f"jobs/{Job.objects.get(kind='train').pk}/")
        progress(Step("model-1", 1, 100))

    monkeypatch.setattr("lusweb.research.training.jobs.run_training", cancelled_meanwhile)
    assert (
        clinic.job("train/", options)["failure"] == "Cancelled."
        and not RegisteredModel.objects.exists()
    )


def test_a_name_planted_everywhere_is_nowhere_in_an_export_that_others_can_load(clinic, tmp_path):
    screen, frames = screen_frames()
    tags = dict.fromkeys(
        ("PatientName", "PatientID", "InstitutionName", "ImageComments", "OperatorsName"), NAME
    )
    cine = saved(dicom(frames, FrameTime=100, **tags), tmp_path / "a").read_bytes()
    files = {f"{NAME}/{NAME}.dcm": cine, f"{NAME}/{NAME} 2.mp4": clip_bytes()}
    sheet = f"file,patient,{NAME}\n{NAME}.dcm,{NAME},2\n{NAME} 2.mp4,{NAME},0\n".encode()
    options = {"name": NAME, "consent_note": NAME, "label_column": NAME, "scale": "coverage"}
    assert clinic.imported(options, archive=zipped(files), sheet=sheet)["counts"]["new clips"] == 2
    type(clinic.service).objects.update(name=NAME)
    type(clinic.admin.user).objects.update(name=NAME)

    archive = opened(clinic, clinic.export(frames=True, heatmaps=True))
    assert b"marbury" not in archive.fp.getvalue().lower()
    archive.extractall(folder := tmp_path / "export")
    left, top, right, bottom = screen.name_boxes[0]
    pictures = [
        frame.pixels
        for path in (*folder.rglob("*.mp4"), *folder.rglob("*.png"))
        for frame in read_all(path)
    ]
    assert len(pictures) == 60 and max(each[top:bottom, left:right].max() for each in pictures) < 4

    import datasets

    assert sorted(pd.read_csv(folder / "clips.csv").label_grade) == [0, 2]
    loaded = {
        name: datasets.load_dataset(str(folder), name, cache_dir=tmp_path / "cache")["train"]
        for name in ("clips", "answers", "frames")
    }
    assert [len(each) for each in loaded.values()] == [2, 2, 30]
    assert all((folder / name).exists() for name in loaded["clips"]["file_name"])


def test_the_same_steps_on_the_command_line(clinic, tmp_path, settings, monkeypatch):
    monkeypatch.setattr("lusweb.cli.admin.group.start_django", lambda: None)

    def admin(*arguments, fails=False):
        result = CliRunner().invoke(
            main, ["admin", f"--data={settings.DATA}", "--user=admin", *map(str, arguments)]
        )
        assert bool(result.exit_code) == fails, (result.output, result.exception)
        return result.output if fails else json.loads(result.stdout)

    from tests.clinic import work_off

    (folder := tmp_path / "clips").mkdir()
    for name, content in {
        "patient_1.mp4": clip_bytes(),
        "patient_2.mp4": clip_bytes(kind="pleural"),
        "=x.txt": b"-",
    }.items():
        (folder / name).write_bytes(content)
    rows = csv.DictReader(io.StringIO(CliRunner().invoke(main, ["partition", str(folder)]).stdout))
    assert [(row["file"], row["partition"]) for row in rows] == [
        ("'=x.txt", "refused"),
        ("patient_1.mp4", "parenchymal"),
        ("patient_2.mp4", "pleural"),
    ]

    (sheet := tmp_path / "labels.csv").write_text("file,grade\npatient_1,0\n")
    importing = ["import", "--archive", folder, "--sheet", sheet, "--name=Old"]
    assert "not a valid choice" in admin(*importing, "--consent-basis=maybe", fails=True)
    assert admin(*importing, "--consent-basis=approval", "--confirm")["counts"]["new clips"] == 2
    work_off()
    assert (
        admin("sprint", "First", "--pool=partition", "--reader=physician")["progress"]["clips"] == 1
    )
    assert admin("sprints")["partitions"] == {"parenchymal": 1, "pleural": 1}
    snapshot = admin("export", "--out", tmp_path / "export.zip")
    assert (tmp_path / "export.zip").stat().st_size == snapshot["size_bytes"] and snapshot[
        "downloads"
    ]
    version = admin("register", STARTERS / "b_lines")["version"]
    assert admin("compare", version, "--snapshot", snapshot["id"])["clips"] == 1
    admin("activate", version)
    assert admin("models")[0]["is_active"] and admin("dashboard")["models"]
    admin("roll-back", "b-lines")
    assert "nothing before it" in admin("roll-back", "b-lines", fails=True)
    assert [each["action"] for each in admin("audit", "--action=model")] == [
        "model.rolled_back",
        "model.activated",
        "model.registered",
    ]
