import random
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from lusweb.analysis import triage
from lusweb.audit.models import Event
from lusweb.exams.models import Exam
from lusweb.reading.models import Answer
from tests.clinic import predicted
from tests.media import clip_bytes

pytestmark = pytest.mark.physician


def listed(person, **query):
    return person.call("post", "worklist/", query)["exams"]


def ids(*exams):
    return [str(exam.pk) for exam in exams]


def test_the_worklist_is_by_urgency_then_waiting(clinic):
    older, newer = clinic.exam(clinic.patient("Zoë Older")), clinic.exam()
    single_3, worried = clinic.exam(vitals={"breaths": 26}), clinic.exam(worried=True)
    emergency = clinic.exam(vitals={"breaths": 26, "spo2": 88, "pulse": 95})
    Exam.objects.filter(pk=worried.pk).update(waiting_since=timezone.now() - timedelta(minutes=61))

    def order(**query):
        return [row["id"] for row in listed(clinic.physician, **query)]

    assert order() == ids(emergency, worried, single_3, older, newer)
    assert order(show="urgent") == ids(emergency, worried, single_3)
    assert order(show="overdue") == ids(worried)
    assert Exam.objects.get(pk=single_3.pk).due_at < timezone.now() + timedelta(hours=1)
    assert (order(text="zoe"), order(show="signed")) == (ids(older), [])
    assert "The nurse is worried" in listed(clinic.physician)[1]["reasons"]


def test_more_exams_take_no_more_queries(clinic):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            listed(clinic.physician), clinic.nurse.call("get", "visit/")
        return len(captured)

    clinic.upload(clinic.exam())
    queries()  # The first viewing is also logged.
    few = queries()
    for _ in range(5):
        clinic.upload(clinic.exam())
    assert queries() == few


@pytest.mark.parametrize("blind", [False, True])
def test_the_model_raises_an_exam_and_a_blind_one_stays_blind(clinic, blind):
    clinic.service.blind_percent = 100 * blind
    clinic.service.save()
    routine, exam = clinic.exam(), clinic.exam()
    for zone in ("R1", "R2", "L1", "L2"):
        assert [row["id"] for row in listed(clinic.physician)] == ids(routine, exam)
        clinic.clip(exam, zone, clip_bytes(aim=3))
    first = listed(clinic.physician)[0]
    assert first["id"] == str(exam.pk) and (triage.REASON in first["reasons"]) != blind
    assert [clip["withheld"] for clip in clinic.reading(exam)["clips"]] == [blind] * 4
    assert Event.objects.get(action="exam.raised").detail == {"blind": blind}

    clinic.correct(exam, worried=True)
    assert listed(clinic.physician)[0]["priority"] == 2
    clinic.correct(exam, worried=False)
    assert listed(clinic.physician)[0]["priority"] == 1


def test_fetching_ahead_is_not_audited_as_a_viewing(clinic):
    clip = clinic.clip()
    for path in (f"exams/{clip.exam_id}/reading/", f"clips/{clip.pk}/timeline/"):
        clinic.physician.get(f"/api/{path}", headers={"X-Prefetch": "1"})
    hers = (
        Event.objects.filter(subject_type__in=["exam", "clip"], actor="physician")
        .order_by("id")
        .values_list("action", flat=True)
    )
    assert list(hers.all()) == ["exam.prefetched", "clip.prefetched"]
    clinic.reading(clip.exam)
    assert hers.last() == "exam.viewed"


def test_a_blind_read_withholds_everything_until_answered_and_keeps_both_answers(clinic):
    clinic.service.blind_percent = 100
    clinic.service.save()
    exam, doctor = clinic.exam(), clinic.physician
    clip, _ = clinic.clip(exam, "R4"), clinic.clip(exam, "R2")
    prediction = predicted(clip)

    def is_withheld(person):
        seen = str(
            [
                clinic.reading(exam, person)["clips"][0],
                person.call("get", f"exams/{exam.pk}/")["clips"][0],
            ]
        )
        signs = {
            "probability" not in seen,
            "diaphragm" not in seen,  # The advice would give the view away.
            list(person.call("get", f"clips/{clip.pk}/timeline/")["columns"]) == ["time_s"],
            person.get(f"/api/clips/{clip.pk}/heatmaps/b_lines/").status_code == 403,
            person.call("get", f"clips/{clip.pk}/repair/")["clip"]["prediction"] is None,
        }
        (verdict,) = signs
        return verdict

    clinic.answer(clip, expect=400, grade=1, shown=prediction.pk)
    clinic.answer(clip, comment="Not an answer yet")
    clinic.answer(clip, grade=1, first_frame=0, last_frame=3)
    assert is_withheld(doctor)
    clinic.answer(clip, grade=2)
    assert clinic.answer(clip, grade=2, comment="Added later", shown=prediction.pk)["blind"]
    assert not is_withheld(doctor) and is_withheld(clinic.physician2)
    assert clinic.reading(exam)["clips"][1]["withheld"]
    clinic.answer(clip, grade=0, shown=prediction.pk, seconds=4.5)
    kept = Answer.objects.filter(first_frame=None).exclude(grade=None).order_by("created_at")
    assert [(a.grade, a.blind, a.shown_id, a.is_current) for a in kept] == [
        (2, True, None, False),
        (2, True, None, False),
        (0, False, prediction.pk, True),
    ]
    assert (kept[2].seconds, kept[2].scale) == (4.5, prediction.scale)


def test_about_a_tenth_is_read_blind_by_default(clinic, monkeypatch):
    monkeypatch.setattr("secrets.randbelow", random.Random(0).randrange)
    clinic.service.blind_percent = type(clinic.service)().blind_percent
    clinic.service.save()
    patient = clinic.patient()
    assert 15 <= sum(clinic.exam(patient).blind for _ in range(250)) <= 35


def test_two_readers_keep_their_own_answers_and_a_claim_runs_out(clinic):
    clip = clinic.clip()
    path = f"exams/{clip.exam_id}/claim/"
    clinic.physician.call("post", path, {}), clinic.physician2.call("post", path, {})
    assert clinic.reading(clip.exam, clinic.physician2)["other_reader"] == "Physician"
    first = clinic.answer(clip, grade=1)
    clinic.answer(clip, clinic.physician2, grade=3)
    assert [each["grade"] for each in clinic.reading(clip.exam)["answers"]] == [1]
    clinic.physician2.call("delete", f"answers/{first['id']}/", expect=404)
    Exam.objects.update(claimed_until=timezone.now())
    assert listed(clinic.physician)[0]["reader"] is None
    clinic.physician2.call("post", path, {})
    assert listed(clinic.physician)[0]["reader"] == "Physician2"


def test_answers_that_make_no_sense_are_refused(clinic):
    clip = clinic.clip()
    for findings in (
        {"grade": 4},
        {"view": "pleural", "grade": 1},
        {"unreadable": True, "grade": 0},
        {"grade": 1, "first_frame": 3},
        {"grade": 1, "first_frame": 3, "last_frame": 15},
    ):
        clinic.answer(clip, expect=400, **findings)
    assert not Answer.objects.exists()


def test_the_trend_is_of_signed_grades_and_marks_unlike_exams(clinic):
    patient = clinic.patient()
    earlier = clinic.exam(patient, position="supine", protocol="blue", vitals={"weight_kg": "81,5"})
    clinic.answer(clinic.clip(earlier), grade=2)
    clinic.sign(earlier)
    reading = clinic.reading(clinic.clip(clinic.exam(patient, position="sitting")).exam)
    before, now = reading["trend"]
    assert (before["mean_grade"], before["weight_kg"], now["mean_grade"]) == (2, 81.5, None)
    assert before["not_comparable"] == ["BLUE protocol", "Supine", "no grade for R2, L1, L2"]
    assert reading["previous"]["exam"]["id"] == str(earlier.pk)
