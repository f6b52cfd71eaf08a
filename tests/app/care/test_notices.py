"""An instruction is never deleted, and shows its true state."""

import smtplib
from datetime import timedelta

import pytest
from django.core.mail.backends.locmem import EmailBackend
from django.utils import timezone

from lusweb.care.escalation import escalate_unanswered
from lusweb.reports.models import Notice
from tests.clinic import work_off

pytestmark = pytest.mark.nurse


def tell(clinic, exam, text, kind="urgent", **fields):
    return clinic.physician.call(
        "post", f"exams/{exam.pk}/notices/", {"kind": kind, "text": text, **fields}
    )


def home(nurse):
    return {each["text"]: each["state"] for each in nurse.call("get", "visit/")["notices"]}


def acknowledge(nurse, notice, **fields):
    nurse.call("post", f"notices/{notice['id']}/acknowledge/", fields)


def grow_old():
    Notice.objects.update(created_at=timezone.now() - timedelta(minutes=16))


def test_withdrawing_a_report_marks_its_plan_and_leaves_the_ambulance(clinic):
    exam = clinic.exam()
    tell(clinic, exam, "Call an ambulance.")
    clinic.sign(exam, plan="80 mg.")
    clinic.amend(exam, text="Wrong dose.", entered_in_error=True)
    clinic.sign(exam, plan="40 mg.")
    assert home(clinic.nurse) == {
        "Call an ambulance.": "in_force",
        "80 mg.": "withdrawn",
        "The earlier report and plan are withdrawn. Wrong dose.": "in_force",
        "40 mg.": "in_force",
    }


@pytest.mark.parametrize("urgent", [False, True])
def test_a_patient_has_one_plan_and_an_old_scan_takes_over_only_if_urgent(clinic, urgent):
    patient = clinic.patient()
    first, second, third = (
        clinic.exam(patient, scanned_at=timezone.now() - timedelta(days=days)) for days in (3, 2, 1)
    )
    clinic.sign(first, plan="20 mg."), clinic.sign(third, plan="60 mg.")
    assert clinic.reading(second)["has_later_plan"]
    clinic.sign(second, plan="40 mg.", urgent=urgent)
    in_force = [text for text, state in home(clinic.nurse).items() if state != "superseded"]
    assert in_force == ["40 mg." if urgent else "60 mg."]
    before = home(clinic.nurse)
    clinic.correct(first, scanned_at=timezone.now())
    assert home(clinic.nurse) == before


def test_an_urgent_finding_stays_on_her_home_when_a_colleague_acknowledges_it(clinic):
    notice = tell(clinic, clinic.exam(), "Admit.")
    grow_old()
    acknowledge(clinic.nurse2, notice)
    assert home(clinic.nurse2) == {}
    assert clinic.nurse.call("get", "visit/")["notices"][0]["acknowledged_by"] == "Nurse2"
    acknowledge(clinic.nurse, notice)
    assert home(clinic.nurse) == {}


def test_a_retake_is_owed_until_a_clip_that_can_be_shown_is_sent(clinic):
    exam = clinic.clip().exam
    acknowledge(clinic.nurse, tell(clinic, exam, "Deeper.", "retake", zone="R1"))
    other = tell(clinic, exam, "Higher.", "retake", zone="L1")
    clinic.clip(exam, "R2"), clinic.clip(exam, "R1", b"%PDF")
    assert home(clinic.nurse) == {"Deeper.": "owed", "Higher.": "owed"}
    clinic.upload(exam, "R1"), work_off()
    revision = clinic.reading(exam)["exam"]["revision"]
    acknowledge(clinic.nurse, other, reply="She has a dressing there")
    clinic.sign(exam, expect=409, revision=revision)
    assert home(clinic.nurse) == {}
    reading = clinic.reading(exam)
    assert [each["state"] for each in reading["notices"]] == ["sent", "declined"]
    assert "She has a dressing there" in str(reading["preview"]["limitations"])


def test_an_urgent_finding_escalates_without_patient_data_until_acknowledged(
    clinic, settings, mailoutbox
):
    settings.EMAIL_HOST = "127.0.0.1"
    notice = tell(clinic, clinic.exam(), "Admit Marbury")
    escalate_unanswered()
    assert mailoutbox == [] and home(clinic.nurse2) == {}
    grow_old()
    escalate_unanswered(), escalate_unanswered()
    assert sorted(mail.to for mail in mailoutbox) == [
        [f"{name}@example.org"] for name in ("admin", "nurse", "physician")
    ]
    assert not any("Marbury" in mail.message().as_string() for mail in mailoutbox)
    assert len(clinic.physician2.call("post", "worklist/", {})["unacknowledged"]) == 1
    assert len(home(clinic.nurse2)) == 1

    acknowledge(clinic.nurse, notice)
    Notice.objects.update(escalated_at=None)
    escalate_unanswered()
    assert len(mailoutbox) == 3
    assert clinic.physician.call("post", "worklist/", {})["unacknowledged"] == []


def test_a_refused_address_costs_nobody_else_their_mail(clinic, settings, mailoutbox, monkeypatch):
    def send(backend, messages, deliver=EmailBackend.send_messages):
        if "nurse@example.org" in messages[0].to:
            raise smtplib.SMTPRecipientsRefused({})
        return deliver(backend, messages)

    settings.EMAIL_HOST = "127.0.0.1"
    monkeypatch.setattr(EmailBackend, "send_messages", send)
    tell(clinic, clinic.exam(), "One."), tell(clinic, clinic.exam(), "Two.")
    grow_old()
    escalate_unanswered()
    assert sorted(mail.to[0] for mail in mailoutbox) == 2 * ["admin@example.org"] + 2 * [
        "physician@example.org"
    ]
