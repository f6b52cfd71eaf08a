from types import SimpleNamespace

import pytest

from inference.simulator.clips import SimulatedClip
from lusweb import demo
from lusweb.care.due import due_scans
from lusweb.demo import clips, stories
from lusweb.exams.models import Clip, Exam, Patient


@pytest.mark.django_db
def test_a_demo_that_was_stopped_goes_on_from_where_it_was(monkeypatch):
    made = SimpleNamespace(clips=0)

    def first_picture(seed, kind, aim, signs):
        made.clips += 1
        if made.clips == 2:
            raise KeyboardInterrupt
        return SimulatedClip(0, kind, aim=aim, probe="convex")

    monkeypatch.setattr(clips, "_well_lit", first_picture)
    monkeypatch.setattr(clips, "FRAMES", 2)
    monkeypatch.setattr(demo, "STORIES", (stories.PNEUMONIA, stories.REFERRED))
    demo.reset_logins()
    with pytest.raises(KeyboardInterrupt):
        demo.add_demo_exams()
    assert Clip.objects.count() == 1
    for _ in range(2):
        demo.add_demo_exams()
        counts = [model.objects.count() for model in (Patient, Exam, Clip)]
        assert (counts, due_scans().count(), made.clips) == ([2, 1, 6], 1, 8)
