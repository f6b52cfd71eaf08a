from datetime import timedelta

import pytest
from django.utils import timezone

from lusweb.exams.models import Exam
from lusweb.research.dashboard import cache
from lusweb.research.models import CachedFigures
from tests.app.research.test_exports import signed
from tests.clinic import predicted
from tests.media import clip_bytes, lung_pictures, write_video

pytestmark = pytest.mark.admin


def test_every_figure_leads_to_its_clips(clinic, tmp_path):
    seen, hidden = (
        clinic.clip(content=clip_bytes(aim=3)),
        clinic.clip(content=clip_bytes(kind="pleural")),
    )
    short = clinic.clip(
        seen.exam, "R2", write_video(tmp_path / "a.mp4", lung_pictures()[1][:3]).read_bytes()
    )
    clinic.answer(retake := clinic.clip(seen.exam, "R2", retake=True), view="pleural")
    Exam.objects.filter(pk=hidden.exam_id).update(blind=True)
    prediction = predicted(seen)
    clinic.answer(seen, grade=0, shown=prediction.pk, heatmap_plausible=False)
    clinic.answer(hidden, grade=1)
    clinic.answer(hidden, view="pleural", shown=predicted(hidden).pk, heatmap_plausible=True)
    clinic.sign(hidden.exam)
    clinic.sign(seen.exam)

    def behind(query):
        return [
            each["id"] for each in clinic.admin.call("get", f"dashboard/clips/?{query}")["clips"]
        ]

    found, month = clinic.admin.call("get", "dashboard/"), f"{timezone.now():%Y-%m}"
    cells = {
        (name, row, column): count
        for name, matrix in found["agreement"].items()
        for row, counts in enumerate(matrix["counts"])
        for column, count in enumerate(counts)
        if count
    }
    assert cells == {
        ("blind", 1, 4): 1,
        ("unblind", 0, prediction.grade): 1,
        ("unblind", 4, 4): 1,
        ("unblind", 4, predicted(retake).grade): 1,
    }
    assert behind("cell=blind&said=1&called=4") == [str(hidden.pk)]
    assert len(behind("cell=signed")) == 4
    assert (
        behind(f"cell=unblind&said=0&called={prediction.grade}")
        == behind("cell=implausible")
        == [str(seen.pk)]
    )
    assert behind(f"cell=retaken&month={month}") == behind("cell=abstained") == [str(short.pk)]
    rates = found["months"][month]
    assert [
        (rates[name]["count"], rates[name]["of"])
        for name in ("implausible", "retaken", "abstained")
    ] == [(1, 2), (1, 4), (1, 4)]
    assert rates["signed"]["of"] == 2 and all(each["is_small"] for each in rates.values())
    of_model = clinic.admin.call("get", f"dashboard/?model={prediction.b_line_model}")
    assert of_model | {"counted_at": found["counted_at"]} == found
    for query in ("model=another", "month=2001-01"):
        assert clinic.admin.call("get", f"dashboard/?{query}")["months"] == {}


def test_a_grade_that_the_model_was_unsure_of_is_counted_apart(clinic, monkeypatch):
    monkeypatch.setattr("inference.tasks.lung_map.grading.NEAR", 1)
    signed(clinic, clip := clinic.clip(), grade=2)
    found = clinic.admin.call("get", "dashboard/")["agreement"]["unblind"]
    assert (found["answers"], found["percent"], found["unsure"]) == (0, None, [0, 0, 1, 0, 0])
    (listed,) = clinic.admin.call("get", "dashboard/clips/?cell=unblind&said=2&called=5")["clips"]
    assert listed["id"] == str(clip.pk)


def test_a_large_dashboard_says_when_it_is_behind_and_the_sweeper_recounts_it(clinic, monkeypatch):
    for name in ("LATE_COMMIT", "LEAST_PAUSE"):
        monkeypatch.setattr(cache, name, timedelta(0))
    first, second = clinic.clip(), clinic.clip()

    def seen():
        found = clinic.admin.call("get", "dashboard/")
        return found["agreement"]["unblind"]["answers"], found["is_recounting"]

    assert seen() == (0, False)
    monkeypatch.setattr(cache, "LARGE_FROM_CLIPS", 0)
    signed(clinic, first, grade=0)
    assert seen() == seen() == (1, False)
    signed(clinic, second, grade=0)
    assert seen() == (1, True)
    cache.recount_wanted()
    assert seen() == (2, False)


def test_the_sweeper_prepares_a_large_services_figures_and_old_sizes_say_so(clinic, monkeypatch):
    for name, value in {
        "LATE_COMMIT": timedelta(0),
        "LEAST_PAUSE": timedelta(0),
        "LARGE_FROM_CLIPS": 0,
    }.items():
        monkeypatch.setattr(cache, name, value)
    exam = clinic.clip().exam
    for _ in range(3):
        cache.prepare_figures()
    models = clinic.admin.call("get", "dashboard/")["models"]
    assert len(models) == 3
    assert {each.scope["model"] for each in CachedFigures.objects.all()} == {"", *models}

    def seen():
        found = clinic.admin.call("get", f"services/{clinic.service.pk}/sprints/")
        return sum(found["partitions"].values()), bool(found["partitions_counted_at"])

    assert seen() == (0, False)
    exam.touch(waiting_since=None)
    assert seen() == (0, True)
    cache.recount_wanted()
    assert seen() == (1, False)
