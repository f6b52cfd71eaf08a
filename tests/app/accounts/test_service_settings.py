from datetime import timedelta

import pytest
from django.utils import timezone

from lusweb.accounts.models import Service
from lusweb.exams.models import Exam
from tests.pdfs import text_of

pytestmark = pytest.mark.admin
USUAL = {
    "emergency_minutes": 15,
    "urgent_minutes": 60,
    "soon_minutes": 240,
    "routine_minutes": 1440,
}


def set_targets(clinic, **minutes):
    return clinic.admin.post("/service/", {"targets": ""} | USUAL | minutes, format="multipart")


def set_letterhead(clinic, letterhead):
    form = {"name": "Care", "blind_percent": 0, "letterhead": letterhead}
    return clinic.admin.post("/service/", form, format="multipart")


def test_a_waiting_exam_follows_a_new_target_at_once(clinic):
    clinic.exam(worried=True)
    Exam.objects.update(waiting_since=(since := timezone.now() - timedelta(minutes=40)))

    def overdue():
        return len(clinic.physician.call("post", "worklist/", {"show": "overdue"})["exams"])

    assert overdue() == 0
    set_targets(clinic, urgent_minutes=30)
    assert overdue() == 1 and Exam.objects.get().due_at == since + timedelta(minutes=30)


def test_targets_that_make_no_sense_are_refused(clinic):
    assert "longer target" in set_targets(clinic, emergency_minutes=90).text
    assert "greater than or equal to 1" in set_targets(clinic, emergency_minutes=0).text
    assert Service.objects.values(*USUAL).get() == USUAL


def test_a_report_keeps_the_letterhead_that_it_was_signed_under(clinic):
    assert "only six fit" in set_letterhead(clinic, "line\n" * 7).text
    set_letterhead(clinic, "1 Old Road\r\n#panic() *Leeds*")
    clinic.answer(clip := clinic.clip(), grade=0)
    report = clinic.sign(clip.exam)
    assert set_letterhead(clinic, "2 New Street").status_code == 302
    text = text_of(clinic.physician.download(f"reports/{report['id']}/pdf/"))
    assert "1 Old Road" in text and "#panic() *Leeds*" in text and "New Street" not in text
