from functools import partial

from tests.days import Calendar
from tests.machine.course_checked import CheckedCourse
from tests.machine.world import play


def test_in_any_order_one_plan_is_in_force_and_no_due_scan_disappears(
    clinic, pipeline, monkeypatch, tmp_path
):
    machine = partial(CheckedCourse, calendar=Calendar(clinic, monkeypatch))
    play(machine, clinic, pipeline, monkeypatch, tmp_path, steps=15)
