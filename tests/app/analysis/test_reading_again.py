"""An anonymised clip is made once. Models read it again as often as they like."""

import numpy as np
import pytest

from lusweb.clips.models import AnonymisedClip
from lusweb.exams.models import Clip
from lusweb.upkeep.inventory import orphans
from tests.clinic import predicted, work_off
from tests.media import clip_bytes, lung_pictures, write_video


def read_again(clinic, clip):
    clinic.physician.call("post", f"clips/{clip.pk}/runs/")
    work_off()
    return clinic.physician.call("get", f"clips/{clip.pk}/")


@pytest.mark.parametrize("turns", [0, 2])
def test_a_stored_clip_is_read_again_without_being_anonymised_again(
    clinic, monkeypatch, tmp_path, turns
):
    pictures = [np.ascontiguousarray(np.rot90(each, turns)) for each in lung_pictures(aim=3)[1]]
    clip = clinic.clip(content=write_video(tmp_path / "a.mp4", pictures, fps=10).read_bytes())
    first, stored = predicted(clip), list(AnonymisedClip.objects.values())
    times_s = clinic.nurse.call("get", f"clips/{clip.pk}/timeline/")["columns"]["time_s"]
    monkeypatch.setattr("inference.pipeline.make_plan", None)

    again = read_again(clinic, clip)
    assert again["run"] == again["prediction"]["id"] != str(first.pk)
    assert again["prediction"]["grade"] == first.grade >= 2
    assert again["prediction"]["b_line_probability"] == pytest.approx(
        first.b_line_probability, abs=0.03
    )
    assert clinic.nurse.call("get", f"clips/{clip.pk}/timeline/")["columns"]["time_s"] == times_s
    assert clinic.physician.call("get", f"clips/{clip.pk}/heatmaps/b_lines/")["run"] == again["run"]
    assert list(AnonymisedClip.objects.values()) == stored and orphans() == []


def test_a_confirmed_clip_is_not_held_again_by_a_new_reading(clinic):
    clip = clinic.clip(content=clip_bytes(intrusion="brief_label"))
    clinic.admin.call("post", f"clips/{clip.pk}/confirm/", {"run": clip.runs.get().pk})
    assert clip.hold and not read_again(clinic, clip)["hold"]


def test_a_repair_whose_run_was_replaced_is_still_made(clinic):
    clip = clinic.clip()
    clinic.physician.call("put", f"clips/{clip.pk}/repair/", {"boxes": [[300, 200, 340, 220]]})
    assert len(read_again(clinic, clip)["facts"]["covered"]) == 1
    assert Clip.objects.get().hold and orphans() == []


def test_a_failed_new_reading_does_not_keep_a_checked_picture_held(clinic):
    clip = clinic.clip(content=clip_bytes(intrusion="brief_label"))
    checked = {"run": clip.runs.get().pk}
    clinic.physician.call("post", f"clips/{clip.pk}/runs/")
    clip.runs.filter(state="queued").update(state="failed")
    clinic.admin.call("post", f"clips/{clip.pk}/confirm/", checked)

    clinic.physician.call("put", f"clips/{clip.pk}/repair/", {"boxes": [[300, 200, 340, 220]]})
    clinic.admin.call("post", f"clips/{clip.pk}/confirm/", checked, 409)
    work_off()
    clinic.admin.call("post", f"clips/{clip.pk}/confirm/", checked, 409)


@pytest.mark.parametrize("task", ["b_lines", "lung_map"])
def test_a_model_that_fails_on_a_new_reading_hides_no_earlier_result(
    clinic, pipeline, monkeypatch, task
):
    clip = clinic.clip()
    before = clinic.physician.call("get", f"clips/{clip.pk}/")["prediction"]
    monkeypatch.delitem(pipeline.classifiers, task)

    again = read_again(clinic, clip)
    assert again["prediction"] == before and "earlier results are kept" in again["failure"]
    (tile,) = clinic.physician.call("get", f"exams/{clip.exam_id}/reading/")["clips"]
    assert tile["to_read"] and tile["run"] == before["id"] and orphans() == []
