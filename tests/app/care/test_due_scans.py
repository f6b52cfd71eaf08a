"""A scan that was ordered stays due until somebody does it, replaces it or ends it."""

import uuid
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from lusweb.care import due
from tests.days import Calendar, day

pytestmark = pytest.mark.nurse


@pytest.fixture
def calendar(clinic, monkeypatch):
    return Calendar(clinic, monkeypatch)


@pytest.fixture
def exam(clinic, calendar):
    exam = clinic.exam(protocol="blue", indication="Heart failure")
    order = {"next_scan_in_days": 2, "next_scan_nurse": clinic.nurse2.user.pk}
    clinic.sign(exam, plan="Furosemide 40 mg", next_scan_note="Weigh her", **order)
    return exam


def days_due(clinic, patient):
    record = clinic.nurse2.call("get", f"patients/{patient.pk}/record/")
    days = [order["due_on"] for order in record["due"]]
    assert record["next_scan_due"] == min(days, default=None)
    return days


def states(clinic, patient):
    orders = clinic.nurse.call("get", f"patients/{patient.pk}/history/")["orders"]
    return [order["state"] for order in reversed(orders)]


def test_a_second_nurse_has_the_visit_with_its_plan_and_summary(clinic, exam, calendar):
    clinic.nurse.call("put", f"patients/{exam.patient_id}/summary/", {"version": 0, "phone": "5"})
    home = clinic.nurse2.call("get", "visit/")
    (visit,) = home["due"]
    order = visit["order"]
    assert (order["due_on"], order["protocol"], order["note"]) == (day(2), "blue", "Weigh her")
    assert (visit["is_mine"], visit["plan"]["text"]) == (True, "Furosemide 40 mg")
    assert (visit["summary"]["phone"], visit["last_exam"]["indication"]) == ("5", "Heart failure")
    assert [patient["id"] for patient in home["patients"]] == [str(exam.patient_id)]
    calendar.wait(2)
    assert [each["is_mine"] for each in clinic.nurse.call("get", "visit/")["due"]] == [False]


def test_missed_scans_do_not_crowd_todays_off_the_nurses_home(clinic, exam, calendar, monkeypatch):
    monkeypatch.setattr("lusweb.care.day.MOST_DUE", 1)
    monkeypatch.setattr("lusweb.care.day.MOST_MISSED", 1)
    for days in (3, 5):
        clinic.sign(clinic.exam(), next_scan_in_days=days)
    calendar.wait(5)
    home = clinic.nurse.call("get", "visit/")
    assert [each["order"]["due_on"] for each in home["due"]] == [day(-2), day(0)]


def test_a_removed_nurses_scan_is_anybodys(clinic, exam):
    clinic.nurse2.user.memberships.all().delete()
    (visit,) = clinic.nurse.call("get", "visit/")["due"]
    assert (visit["is_mine"], visit["order"]["nurse"]) == (True, None)


def test_a_missed_scan_shows_to_the_team_and_counts_even_when_done_late(clinic, exam, calendar):
    calendar.wait(2)
    assert clinic.physician.call("get", "missed-scans/") == []
    calendar.wait(1)
    for person in (clinic.physician2, clinic.nurse):
        assert [order["state"] for order in person.call("get", "missed-scans/")] == ["missed"]
    assert clinic.nurse.call("get", "visit/")["due"][0]["is_mine"]
    clinic.exam(exam.patient)
    assert clinic.physician.call("get", "missed-scans/") == []
    (order,) = due.with_endings()
    assert (due.state_of(order), due.was_missed(order)) == ("done", True)


def test_an_early_visit_counts_only_if_it_was_begun_from_the_order(clinic, exam):
    clinic.sign(clinic.exam(exam.patient, scan_order=uuid.uuid4()))
    assert days_due(clinic, exam.patient) == [day(2)]
    order = exam.patient.scanorders.get()
    clinic.exam(clinic.patient("Other Person"), scan_order=order.pk)
    assert days_due(clinic, exam.patient) == [day(2)]
    clinic.exam(exam.patient, scan_order=order.pk)
    assert days_due(clinic, exam.patient) == []


def test_it_is_due_again_if_the_visit_is_withdrawn_moved_or_was_earlier(clinic, exam, calendar):
    calendar.wait(2)
    other = {"patient": clinic.patient("Other Person").pk}
    for undo in (
        lambda visit: clinic.correct(visit, withdraw_exam=True),
        lambda visit: clinic.nurse.call("post", f"exams/{visit.pk}/move/", other),
        lambda visit: clinic.correct(visit, scanned_at=timezone.now() - timedelta(days=1)),
    ):
        visit = clinic.exam(exam.patient)
        assert days_due(clinic, exam.patient) == []
        undo(visit)
        assert days_due(clinic, exam.patient) == [day(0)]


def test_a_scan_for_today_is_not_met_by_the_exam_that_it_was_signed_with(clinic):
    clinic.sign(exam := clinic.exam(), next_scan_in_days=0)
    clinic.correct(exam, scanned_at=timezone.now() + timedelta(hours=1))
    assert days_due(clinic, exam.patient) == [day(0)]


def test_an_addendum_keeps_it_or_replaces_it(clinic, exam):
    clinic.amend(exam, plan="Furosemide 80 mg")
    assert days_due(clinic, exam.patient) == [day(2)]
    clinic.correct(exam, scanned_at=timezone.now() - timedelta(hours=5))
    clinic.amend(exam, text="Later will do.", next_scan_in_days=5)
    assert days_due(clinic, exam.patient) == [day(5)]
    assert states(clinic, exam.patient) == ["replaced", "due"]


def test_a_withdrawn_report_takes_its_order_and_gives_back_the_one_before(clinic, exam):
    clinic.sign(later := clinic.exam(exam.patient), next_scan_in_days=14)
    assert days_due(clinic, exam.patient) == [day(14)]
    clinic.amend(later, entered_in_error=True)
    assert days_due(clinic, exam.patient) == [day(2)]
    assert states(clinic, exam.patient) == ["due", "withdrawn"]


def test_an_older_scan_read_late_adds_its_order_and_ends_none(clinic, exam):
    older = clinic.exam(exam.patient, scanned_at=timezone.now() - timedelta(days=3))
    clinic.sign(older, next_scan_in_days=7)
    assert days_due(clinic, exam.patient) == [day(2), day(7)]
    clinic.physician.call("put", f"patients/{exam.patient_id}/next-scan/", {"due_on": day(1)})
    assert days_due(clinic, exam.patient) == [day(1)]


def test_a_physician_moves_or_cancels_it_on_the_patient_page(clinic, exam):
    path = f"patients/{exam.patient_id}/next-scan/"
    for wrong in (
        {},
        {"due_on": day(-1)},
        {"due_on": day(366)},
        {"due_on": day(1), "nurse": clinic.admin.user.pk},
        {"due_on": day(1), "nurse": 10**30},
    ):
        clinic.physician.call("put", path, wrong, expect=400)
    clinic.physician.call("put", path, {"due_on": None, "replaces": []}, expect=409)  # An old page.
    assert days_due(clinic, exam.patient) == [day(2)]
    seen = [exam.patient.scanorders.get().pk]
    clinic.physician.call("put", path, {"due_on": None, "note": "In hospital", "replaces": seen})
    assert days_due(clinic, exam.patient) == []
    history = clinic.nurse.call("get", f"patients/{exam.patient_id}/history/")
    assert history["cancellations"][0]["note"] == "In hospital"


def test_a_discharge_ends_it_until_it_is_undone_or_care_begins_again(clinic, exam):
    patient, path = exam.patient, f"patients/{exam.patient_id}/"

    def discharge():
        for _ in range(2):
            clinic.nurse.call("put", f"{path}discharge/", {"reason": "Recovered"})
        assert clinic.nurse.call("get", f"{path}record/")["discharge"]["reason"] == "Recovered"
        assert days_due(clinic, patient) == [] == clinic.nurse.call("get", "visit/")["patients"]

    discharge()
    clinic.physician.call("delete", f"{path}discharge/")
    assert days_due(clinic, patient) == [day(2)]
    discharge()
    clinic.amend(exam, next_scan_in_days=3)
    assert days_due(clinic, patient) == [day(3)]
    discharge()
    clinic.exam(patient)
    assert clinic.nurse.call("get", f"{path}record/")["discharge"] is None
    assert (days_due(clinic, patient), patient.discharges.count()) == ([], 3)


def test_days_are_those_of_the_installs_time_zone(clinic, calendar, settings):
    settings.TIME_ZONE = "Pacific/Auckland"  # Its clocks go back on 4 April 2027.
    calendar.go_to(datetime(2027, 4, 2, 11, 30, tzinfo=UTC))  # half past midnight on the 3rd
    clinic.sign(exam := clinic.exam(), next_scan_in_days=2)
    calendar.go_to(datetime(2027, 4, 4, 11, 50, tzinfo=UTC))  # ten to midnight on the 4th
    clinic.exam(exam.patient)
    assert days_due(clinic, exam.patient) == ["2027-04-05"]
    calendar.go_to(datetime(2027, 4, 5, 11, 50, tzinfo=UTC))
    assert states(clinic, exam.patient) == ["due"]
    calendar.go_to(datetime(2027, 4, 5, 12, 10, tzinfo=UTC))
    assert states(clinic, exam.patient) == ["missed"]
