"""What the map's findings do to an exam, and who sees them."""

import gzip
import io
import json

import pytest

from lusweb.analysis import triage
from lusweb.analysis.models import Prediction
from lusweb.analysis.result_files import read_result
from lusweb.clips.models import Run
from lusweb.exams.models import ROUTINE, SOON, Exam
from lusweb.storage import files
from tests.clinic import predicted, work_off

pytestmark = pytest.mark.physician


def as_before_the_map(clip):
    """Its run becomes one of a release that had two models."""
    run = clip.runs.get(is_current=True)
    run.predictions.filter(task="lung_map").delete()
    lines = run.predictions.get(task="b_lines")
    old = ("grade", "probability", "abstained", "scale", "threshold", "span", "key_frame", "model")
    Prediction.objects.filter(pk=lines.pk).delete()
    lines.summary = {key: lines.summary[key] for key in old}
    lines.save(force_insert=True)
    rows = read_result(run, "frames.csv").decode().splitlines()
    del run.checksums["outlines.json.gz"]
    run.checksums["frames.csv"] = run.checksums.pop("frames.csv.gz")
    run.save()
    files.store().remove(f"{run.folder}/frames.csv.gz")
    kept = "".join(",".join(row.split(",")[:14]) + "\r\n" for row in rows)
    files.store().write(f"{run.folder}/frames.csv", io.BytesIO(kept.encode()))


def row_of(clinic, exam):
    rows = clinic.physician.call("post", "worklist/", {})["exams"]
    return next(row for row in rows if row["id"] == str(exam.pk))


@pytest.mark.parametrize(
    ("signs", "reasons"),
    [
        ({"effusion": 0.9}, ["Model: possible fluid in R1"]),
        ({"consolidation": 0.6, "effusion": 0.45}, ["Model: possible consolidation in R1"]),
        ({"consolidation": 0.45}, []),
    ],
)
def test_a_possible_finding_raises_its_exam_to_soon(clinic, map_says, signs, reasons):
    map_says(**signs)
    exam = clinic.clip().exam
    assert Exam.objects.get().priority == (SOON if reasons else ROUTINE)
    assert row_of(clinic, exam)["reasons"][1:] == reasons


def test_a_later_analysis_never_lowers_an_exam(clinic, map_says):
    map_says(effusion=0.9)
    clip = clinic.clip()
    map_says()
    clinic.physician.call("post", f"clips/{clip.pk}/runs/"), work_off()
    assert Exam.objects.get().priority == SOON
    assert row_of(clinic, clip.exam)["reasons"][1:] == [triage.NO_LONGER]


def test_outlines_and_findings_follow_the_blind_rule(clinic, map_says):
    map_says(effusion=0.9)
    Exam.objects.filter(pk=(exam := clinic.exam()).pk).update(blind=True)
    clip = clinic.clip(exam)
    for who in (clinic.nurse, clinic.physician):
        who.call("get", f"clips/{clip.pk}/outlines/", expect=403)
        seen = [who.call("get", f"clips/{clip.pk}/{part}") for part in ("", "timeline/")]
        assert "effusion" not in json.dumps(seen)
    assert "fluid" not in json.dumps(row_of(clinic, exam)) and Exam.objects.get().priority == SOON

    clinic.answer(clip, grade=0)
    clinic.nurse.call("get", f"clips/{clip.pk}/outlines/", expect=403)
    sent = clinic.physician.get(f"/api/clips/{clip.pk}/outlines/", HTTP_ACCEPT_ENCODING="gzip")
    frames = json.loads(gzip.decompress(sent.content))["frames"]
    assert len(frames) == clip.anonymised.facts["frames"] and frames[0]["effusion"]
    prediction = clinic.physician.call("get", f"clips/{clip.pk}/")["prediction"]
    assert (prediction["effusion_present"], prediction["consolidation_present"]) == (True, False)
    assert (
        "effusion_smoothed" in clinic.physician.call("get", f"clips/{clip.pk}/timeline/")["columns"]
    )


@pytest.mark.parametrize(
    ("signs", "abstained", "is_kept"),
    [
        ({"consolidation": 0.9}, "", True),
        ({"effusion": 0.45}, "", True),
        ({"consolidation": 0.9}, "colour", True),
        ({"effusion": 0.9}, "no_contact", False),
        ({}, "", False),
    ],
)
def test_a_retake_never_replaces_a_possible_finding(clinic, map_says, signs, abstained, is_kept):
    map_says(**signs)
    first = clinic.clip()
    first.runs.update(abstained=abstained)
    map_says()
    clinic.clip(first.exam, replaces=first.pk)
    assert clinic.reading(first.exam)["clips"][0]["to_read"] == is_kept


def test_a_run_from_before_the_map_is_still_read(clinic):
    as_before_the_map(clip := clinic.clip())
    found = predicted(clip)
    assert (found.grade, found.lung_map_model, found.b_line_count) == (0, "", None)
    assert clinic.reading(clip.exam)["clips"][0]["prediction"]["detail"]["lung_map"] is None
    clinic.physician.call("get", f"clips/{clip.pk}/outlines/", expect=404)
    clinic.answer(clip, grade=0, shown=found.pk), clinic.sign(clip.exam)
    assert Run.objects.count() == 1
