"""The map's findings on the dashboard, in sprints and in exports, and its way into service."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from inference.runtime.bundle import STARTERS, Bundle
from inference.runtime.signs import SIGNS
from inference.tasks.label import Label
from lusweb.clips.models import Run
from lusweb.exams.models import SOON, Clip, Exam
from lusweb.research.labels import answers_of
from lusweb.research.models import Job
from lusweb.research.training import jobs
from lusweb.research.training.comparison import compared
from lusweb.research.training.conclusion import conclude
from tests.app.analysis.test_lung_map import as_before_the_map
from tests.app.research.test_exports import opened, table
from tests.app.research.test_sprints import build, clips_of, read, stock
from tests.clinic import predicted

pytestmark = pytest.mark.admin


def signed(clinic, *answers, blind=False):
    Exam.objects.filter(pk=(exam := clinic.exam()).pk).update(blind=blind)
    clip = clinic.clip(exam)
    for answer in answers:
        clinic.answer(clip, grade=0, **answer)
    clinic.sign(exam)
    return clip


def test_the_dashboard_counts_a_sign_as_blind_only_if_it_came_before_the_map(clinic, map_says):
    map_says(effusion=0.9, consolidation=0.45)
    added_later = signed(clinic, {}, {"effusion": True, "b_line_count": 4}, blind=True)
    changed = signed(clinic, {"effusion": False}, {"effusion": True}, blind=True)
    kept = {"effusion": True, "consolidation": False, "b_line_count": 1}
    signed(clinic, kept, kept | {"comment": "As before."}, blind=True)
    map_says()
    missed = signed(clinic, {"effusion": True})
    clinic.answer(clinic.clip(), grade=0, effusion=True)  # never signed
    as_before_the_map(signed(clinic, {"effusion": True, "b_line_count": 0}))

    found = clinic.admin.call("get", "dashboard/")["map"]
    assert {name: each["counts"] for name, each in found.items() if each["answers"]} == {
        "effusion_blind": [[1, 0, 0], [1, 0, 0]],
        "effusion_unblind": [[2, 0, 1], [0, 0, 0]],
        "consolidation_blind": [[0, 0, 0], [0, 1, 0]],
        "b_line_count_blind": [[0, 1, 0]],
        "b_line_count_unblind": [[1, 0, 0]],
    }
    assert found["effusion_unblind"]["flagged_of_yes"]["value"] == pytest.approx(66.67, abs=0.01)
    assert found["effusion_unblind"]["flagged_of_no"] is None
    for called, clips in ((0, {added_later, changed}), (2, {missed})):
        cell = {"cell": "effusion_unblind", "said": 0, "called": called}
        behind = clinic.admin.call("get", "dashboard/clips/", cell)["clips"]
        assert {each["id"] for each in behind} == {str(clip.pk) for clip in clips}


def test_a_sprint_of_flagged_clips_needs_both_signs_and_disputes_them(clinic, map_says):
    map_says()
    signed(clinic, {})
    map_says(consolidation=0.45)
    flagged = signed(clinic, {})
    pair = {"readers": ["physician", "physician2"], "double_read": True}
    sprint = build(clinic, "flagged", adjudicator="physician3", **pair)
    assert sprint["findings"] and not sprint["blind"] and clips_of(sprint) == {flagged.pk}
    half = {"clip": flagged.pk, "outcome": "label", "seconds": 3, "grade": 0, "effusion": False}
    refused = clinic.physician.call("post", f"sprints/{sprint['id']}/turn/", half, 400)
    assert "consolidation" in refused["detail"]

    read(clinic.physician, sprint, grade=0, effusion=False, consolidation=True)
    read(clinic.physician2, sprint, grade=0, effusion=False, consolidation=False)
    assert answers_of([flagged.pk])[flagged.pk].consensus.source == "disputed"
    read(clinic.physician3, sprint, grade=0, effusion=False, consolidation=True)
    label = answers_of([flagged.pk])[flagged.pk].consensus.label
    assert (label.effusion, label.consolidation) == (False, True)


def test_readers_who_differ_on_the_grade_keep_the_sign_that_they_agree_on(clinic):
    signed(clinic, {"effusion": True, "consolidation": True})
    sprint = build(clinic, "random", readers=["physician2"], findings=True)
    read(clinic.physician2, sprint, grade=1, effusion=True, consolidation=False)
    (row,) = table(opened(clinic, clinic.export()), "clips.csv")
    names = ("source", "view", "grade", "effusion", "consolidation")
    assert [row[f"label_{name}"] for name in names] == ["disputed", "", "", "True", ""]


def test_a_sprint_is_not_blind_for_her_whose_blind_report_showed_her_the_result(clinic):
    signed(clinic, {"effusion": False}, blind=True)
    sprint = build(clinic, "random", findings=True)
    read(clinic.physician, sprint, grade=0, effusion=True, consolidation=False)
    figures = clinic.admin.call("get", "dashboard/")
    assert figures["agreement"]["blind"]["answers"] == 1
    assert [figures["map"][f"effusion_{kind}"]["answers"] for kind in ("blind", "unblind")] == [
        1,
        1,
    ]


@pytest.mark.parametrize(("with_fluid", "verdict"), [(1, "unclear"), (8, "better")])
def test_one_patient_with_fluid_cannot_show_a_map_to_be_better(with_fluid, verdict):
    bundle = Bundle.load(STARTERS / "lung_map")

    def scored(number, of_fluid):
        has_fluid = number < with_fluid
        curves = np.full((1, len(SIGNS)), of_fluid if has_fluid else 0.1 + number / 100)
        return SimpleNamespace(
            clip=SimpleNamespace(label=Label(effusion=has_fluid), patient=number),
            scores=SimpleNamespace(probabilities=curves),
            times_s=np.zeros(1),
            duration_s=0,
            shows_beam=np.ones(1, bool),
        )

    roles = {"candidate": 0.99, "active": 0.01}
    clips = {role: [scored(number, each) for number in range(24)] for role, each in roles.items()}
    assert conclude(compared(dict.fromkeys(roles, bundle), clips), 24)["verdict"] == verdict


def test_the_least_sure_and_the_corrected_go_by_the_map_when_it_is_asked_about(clinic, map_says):
    map_says(effusion=0.99)
    wrong = signed(clinic, {"effusion": False})
    signed(clinic, {"effusion": True})
    map_says(consolidation=0.52)
    doubtful = signed(clinic, {})
    build(clinic, "corrected", expect=400)
    assert clips_of(build(clinic, "unsure", findings=True, size=1)) == {doubtful.pk}
    assert clips_of(build(clinic, "corrected", findings=True)) == {wrong.pk}


def test_an_export_has_findings_and_outlines_beside_clips_from_before_the_map(clinic, map_says):
    map_says(effusion=0.9)
    arrow = {"kind": "arrow", "frame": 1, "start": [200, 200], "end": [220, 220]}
    signed(clinic, {"effusion_size": "small", "b_line_count": 2, "marks": [arrow]})
    # A reader who was asked only for a grade takes no finding away.
    read(clinic.physician2, build(clinic, "random", readers=["physician2"]), grade=0)
    as_before_the_map(signed(clinic, {}))

    export = opened(clinic, clinic.export())
    old, new = sorted(table(export, "clips.csv"), key=lambda row: row["lung_map_model"])
    columns = (
        "model_effusion_present",
        "label_effusion",
        "label_consolidation",
        "label_b_line_count",
    )
    assert [[row[name] for name in columns] for row in (old, new)] == [
        ["", "", "", ""],
        ["True", "True", "", "2"],
    ]
    (name,) = (name for name in export.namelist() if name.startswith("outlines/"))
    assert new["clip"] in name and json.loads(export.read(name))["frames"][0]["effusion"]
    frames = table(export, "frames.csv")
    assert {(row["clip"], row["effusion"], row["label_grade"]) for row in frames} == {
        (old["clip"], "", ""),
        (new["clip"], "0.9", ""),
    }
    (described,) = (row for row in table(export, "answers.csv") if row["effusion_size"])
    assert json.loads(described["marks"])[0]["end"] == [220, 220]


def test_earlier_clips_gain_the_map_and_only_a_waiting_exam_is_raised(clinic, map_says):
    map_says()
    done, replaced = signed(clinic, {}), clinic.clip()
    waiting = clinic.clip(replaced.exam, replaces=replaced.pk)
    for clip in (done, replaced, waiting):
        as_before_the_map(clip)
    clinic.clip()
    path, report = f"services/{clinic.service.pk}/reanalyse/", done.exam.reports.get().content
    assert clinic.admin.call("get", path, {"task": "lung_map"}) == {"clips": 2}
    clinic.admin.call("post", path, {"task": "lung_map", "since": "2999-01-01"}, 400)

    map_says(effusion=0.9)
    result = clinic.job("reanalyse/", {"task": "lung_map"})["result"]
    assert (result["clips"], result["failed"]) == (2, 0)
    assert [predicted(clip).effusion_present for clip in (done, waiting, replaced)] == [
        True,
        True,
        None,
    ]
    assert list(Exam.objects.filter(priority=SOON)) == [waiting.exam]
    assert Exam.objects.get(pk=done.exam_id).waiting_since is None
    assert done.exam.reports.get().content == report
    assert not Run.objects.filter(queue="clips", clip=done).exclude(is_current=False).exists()
    clinic.admin.call("post", path, {"task": "lung_map"}, 400)


def test_a_reanalysis_counts_failures_and_gives_way_to_other_work(clinic, map_says):
    as_before_the_map(clip := clinic.clip())
    map_says(lambda frame: 1 / 0)
    result = clinic.job("reanalyse/", {"task": "lung_map"})["result"]
    assert (result["clips"], result["failed"], predicted(clip).grade) == (0, 1, 0)
    others = [Job(kind="export"), Run()]
    assert Job(kind="reanalyse").gives_way_to([Job(kind="reanalyse"), *others]) == others


def test_a_reanalysis_stops_when_its_model_is_taken_out_of_service(clinic, monkeypatch):
    for _ in range(2):
        as_before_the_map(clinic.clip())
    versions = iter(["ours", "ours", "starter"])
    monkeypatch.setattr(jobs, "version_in_service", lambda service, task: next(versions))
    job = clinic.job("reanalyse/", {"task": "lung_map"})
    assert "ours was taken out of service. Clips read by it: 1." in job["failure"]


def test_the_whole_loop_of_the_map_ends_with_earlier_clips_read_again(clinic):
    type(clinic.service).objects.update(pseudonym_key="fixed, so that the splits are too")
    stock(clinic, 12)
    sprint = build(clinic, "random", findings=True)
    for number in range(12):
        read(clinic.physician, sprint, grade=2, effusion=number % 2, consolidation=number % 3 == 0)
    export = {"snapshot": clinic.export()["snapshot"]["id"]}
    small = ["epochs=1", "steps_per_epoch=2", "batch=6", "frames_per_clip=1"]
    trained = clinic.job("train/", export | {"task": "lung_map", "name": "ours", "changes": small})
    assert trained["state"] == "done", trained["failure"]
    (model,) = clinic.admin.call("get", f"services/{clinic.service.pk}/models/")

    comparison = clinic.job(f"models/{model['id']}/compare/", export)
    assert comparison["state"] == "done", comparison["failure"]
    result = comparison["result"]
    assert result["conclusion"]["verdict"] == "too_few" and 0 < result["clips"] < 12
    assert result["measures"]["b_lines_sensitivity"]["active"] is not None
    assert result["measures"]["b_lines_auc"]["active"] is None  # Every clip has B-lines.

    clinic.admin.call("post", f"models/{model['id']}/activate/")
    assert clinic.job("reanalyse/", {"task": "lung_map"})["result"]["clips"] == 12
    assert {predicted(clip).lung_map_model for clip in Clip.objects.all()} == {model["version"]}


def test_a_map_that_gains_on_one_sign_and_loses_on_another_is_mixed():
    def difference(low, high):
        return {"difference": {"value": (low + high) / 2, "interval": [low, high]}}

    gain = {"effusion_auc": difference(0.02, 0.1), "b_lines_auc": {"difference": None}}
    assert conclude(gain, 30)["verdict"] == "better"
    mixed = conclude(gain | {"consolidation_sensitivity": difference(-0.3, -0.1)}, 30)
    assert "AUC for fluid, but worse in sensitivity for consolidation" in mixed["text"]
