"""Who is told when something is stuck between us and the hospital."""

from datetime import timedelta

import pytest
from django.db.models import F

import lusweb.care.alerts.worker  # noqa: F401
from lusweb.accounts.models import User
from lusweb.hospital.alerts import raise_undelivered, raise_unfiled
from lusweb.hospital.models import Delivery, Instance
from lusweb.jobs.turns import work_through
from tests.app.hospital.test_pacs import delivered, signed, start_pacs  # noqa: F401
from tests.clinic import Clinic
from tests.hospital import register, scan, send

pytestmark = pytest.mark.admin


@pytest.fixture
def told(clinic, settings, mailoutbox):
    """Each name, with the page that its mail leads to."""
    settings.EMAIL_HOST = "127.0.0.1"
    Clinic.make("other-")
    for user in User.objects.all():
        User.objects.filter(pk=user.pk).update(email=f"{user.username}@example.org")

    def sweep():
        mailoutbox.clear()
        raise_undelivered(), raise_unfiled(), work_through("mail")
        assert not any("Marbury" in mail.subject + mail.body for mail in mailoutbox)
        return {mail.to[0].split("@")[0]: mail.body.split("/")[3] for mail in mailoutbox}

    return sweep


def test_a_refused_report_is_told_to_its_signer_and_an_admin_once(clinic, start_pacs, told):  # noqa: F811
    (pacs := start_pacs()).link()
    assert delivered(clinic, signed(clinic, ())[2])[0] == "delivered" and told() == {}
    pacs.answer = lambda dataset: 0xC000
    assert delivered(clinic, signed(clinic, ())[2])[0] == "failed"
    assert told() == {"admin": "hospital", "physician": "exams"} and told() == {}
    assert delivered(clinic, signed(clinic, ())[2])[0] == "failed"
    assert list(told()) == ["physician"]  # The admin has been told within the hour.


def test_a_report_that_waits_for_an_hour_is_told_to_an_admin(clinic, start_pacs, told):  # noqa: F811
    start_pacs().link(ae_title="OTHER")
    assert delivered(clinic, signed(clinic, ())[2])[0] == "waiting" and told() == {}
    Delivery.objects.update(queued_at=F("queued_at") - timedelta(minutes=61))
    assert told() == {"admin": "hospital"} and told() == {}


def test_the_nurses_are_told_of_a_study_that_is_left_in_the_inbox(clinic, told):
    device = register(clinic)
    send(device, scan()), send(device, scan())
    assert told() == {}
    Instance.objects.update(created_at=F("created_at") - timedelta(minutes=16))
    assert told() == {"nurse": "inbox", "nurse2": "inbox"} and told() == {}
