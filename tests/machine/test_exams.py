from tests.machine.exams_checked import CheckedExams
from tests.machine.world import play


def test_in_any_order_what_is_sent_is_read_and_what_is_signed_is_seen(
    clinic, pipeline, monkeypatch, tmp_path
):
    play(CheckedExams, clinic, pipeline, monkeypatch, tmp_path)
