"""The page for whoever runs the service."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from lusweb.accounts.models import Membership
from lusweb.care.conversation.models import Message
from lusweb.care.models import ScanOrder
from lusweb.care.orders import order_scan
from lusweb.exams.models import Exam
from lusweb.exams.waiting import revise_exam
from tests.app.accounts.test_service_settings import set_targets
from tests.clinic import Clinic

pytestmark = pytest.mark.admin


def arrived(clinic, minutes_ago, **details):
    exam, then = clinic.exam(**details), timezone.now() - timedelta(minutes=minutes_ago)
    Exam.objects.filter(pk=exam.pk).update(created_at=then, waiting_since=then)
    exam.refresh_from_db()
    return exam


def page(person, query=""):
    return person.get(f"/service/overview/{query}")


def row(person, name):
    return next(each for each in page(person).context["priorities"] if each["name"] == name)


def test_turnaround_and_breaches_by_priority_keep_the_target_that_each_exam_had(clinic):
    assert "None yet" in page(clinic.admin, "?days=nonsense").text
    for minutes in (10, 40, 90):
        clinic.sign(first := arrived(clinic, minutes, worried=True))
    clinic.amend(first, entered_in_error=True)
    clinic.sign(first, clinic.physician2)
    arrived(clinic, 45, worried=True), arrived(clinic, 60 * 24 * 40)
    clinic.correct(arrived(clinic, 500, worried=True), withdraw_exam=True)
    arrived(Clinic.make("other-"), 500, worried=True)

    urgent = row(clinic.admin, "Urgent")
    counts = [urgent[name] for name in ("exams", "signed", "breaches", "percent_in_time")]
    assert counts == [4, 3, 1, 66]
    assert [urgent[name] // timedelta(minutes=5) for name in ("median", "nine_in_ten")] == [8, 18]

    set_targets(
        clinic, urgent_minutes=30
    )  # The one that waits is now late, and none that was signed.
    shown = page(clinic.admin).context
    assert [
        (str(each["signer"]), each["of"].target.seconds // 60) for each in shown["breaches"]
    ] == [
        ("None", 30),
        ("Physician", 60),
    ]
    assert (shown["exams"], shown["waiting"], shown["overdue"]) == (4, 2, 2)
    assert [each["signed"] for each in shown["physicians"]] == [3, 0, 0]
    bars = page(clinic.admin, "?days=91").context["bars"]["bars"]
    assert (len(bars), bars[-1]["exams"], sum(bar["breaches"] for bar in bars)) == (13, 4, 3)


def test_missed_scans_and_picture_quality_by_nurse(clinic):
    today, physician = timezone.localdate(), clinic.physician.user
    patients = [clinic.patient(name) for name in ("<i>Owed</i>", "Late", "Punctual", "Today")]
    for patient, days_ago in zip(patients, (3, 2, 0, 0), strict=True):
        order_scan(patient, physician, today - timedelta(days=days_ago))
    ScanOrder.objects.update(
        nurse=clinic.nurse2.user, created_at=timezone.now() - timedelta(days=5)
    )
    late, punctual = clinic.exam(patients[1]), clinic.exam(patients[2])
    for exam, score in ((late, 5), (late, 2), (punctual, 5)):
        Message.objects.create(exam=exam, author=physician, is_advice=True, score=score)
    clinic.physician.call(
        "post", f"exams/{late.pk}/notices/", {"kind": "retake", "zone": "R1", "text": "Again"}
    )

    shown = page(clinic.admin)
    assert [shown.context["scans"][name] for name in ("on_time", "missed", "owed")] == [1, 2, 1]
    assert "&lt;i&gt;Owed" in shown.text and "Punctual" not in shown.text
    columns = ("exams", "mean_score", "poor", "retakes", "missed")
    nurses = [[each[name] for name in columns] for each in shown.context["nurses"]]
    assert nurses == [[2, 3.5, 1, 1, 0], [0, None, 0, 0, 2]]


def test_a_blind_reader_who_is_an_admin_sees_the_same_page_whatever_the_model_said(
    clinic, monkeypatch
):
    doctor = clinic.physician
    Membership.objects.create(user=doctor.user, service=clinic.service, role="admin")
    blind, urgent = arrived(clinic, 300), arrived(clinic, 300, worried=True)
    for exam in (blind, urgent):
        exam.touch(blind=True)
        clinic.upload(exam)
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    before = page(doctor).text, page(clinic.admin).text
    revise_exam(blind, raised_by_model=True)
    assert page(doctor).text == before[0] and "blind answer on 1 exam." in before[0]
    assert page(clinic.admin).text != before[1] and row(clinic.admin, "Soon")["breaches"] == 1
    assert row(doctor, "Urgent")["breaches"] == 1


def test_more_exams_cost_no_more_queries(clinic):
    def queries_with(more):
        for _ in range(more):
            clinic.sign(exam := arrived(clinic, 2000))
            order_scan(
                exam.patient, clinic.physician.user, timezone.localdate() - timedelta(days=1)
            )
        page(clinic.admin)
        with CaptureQueriesContext(connection) as queries:
            page(clinic.admin)
        return len(queries)

    assert queries_with(1) == queries_with(3)
