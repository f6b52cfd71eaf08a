from types import SimpleNamespace

from lusweb.exams.models import Clip
from tests.machine.research import Research
from tests.machine.world import play


def earliest(clips, count):
    return [clip.pk for clip in Clip.objects.filter(pk__in=clips).order_by("created_at")[:count]]


def test_in_any_order_research_gets_only_consented_clips_and_final_labels(
    clinic, pipeline, monkeypatch, tmp_path
):
    # Ids are random, so draw by arrival, and a run can be played again.
    monkeypatch.setattr("lusweb.research.sprints.building.random", SimpleNamespace(sample=earliest))
    monkeypatch.setattr(
        "inference.evaluation.metrics.RESAMPLES", 1
    )  # No check here is of an interval.
    play(Research, clinic, pipeline, monkeypatch, tmp_path, steps=12)
