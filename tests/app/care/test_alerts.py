import base64
import json
import smtplib
from datetime import timedelta

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils
from django.core.mail.backends.locmem import EmailBackend
from django.db.models import F
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st
from urllib3.util import parse_url

from lusweb.accounts import logins
from lusweb.accounts.people import reset_sign_in, set_roles
from lusweb.care.alerts import worker  # noqa: F401
from lusweb.care.alerts.models import Alert, AlertDelivery, Subscription
from lusweb.care.alerts.push_services import is_push_service
from lusweb.care.alerts.raising import raise_alerts, raise_overdue
from lusweb.exams.models import Exam
from lusweb.exams.waiting import revise_exam
from lusweb.jobs.turns import work_through
from lusweb.reports.models import Notice
from tests.clinic import ROLES, Clinic
from tests.push import PushService

pytestmark = [pytest.mark.nurse, pytest.mark.physician]
DYING = {"spo2": 80, "breaths": 30, "consciousness": "unresponsive"}
PHYSICIANS = ["physician", "physician2", "physician3"]


@pytest.fixture
def push(clinic, settings, monkeypatch):
    """Everybody has subscribed, each at an address that bears their name."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with PushService() as service:
        settings.PUSH_SERVICES = [service.origin]
        for name in ROLES:
            getattr(clinic, name).call("put", "alerts/browser/", service.subscription(name))
        yield service


def sweep():
    raise_alerts(), raise_overdue()
    work_through("push"), work_through("mail")


def told(push):
    sweep()
    return sorted((name, said["title"]) for name, said in push.take())


def whom(push):
    return [name for name, _ in told(push)]


def try_again_now():
    AlertDelivery.objects.update(lease_until=timezone.now())


def decoded(text):
    return base64.urlsafe_b64decode(text + "==")


def test_an_emergency_reaches_each_physician_once_and_says_nothing_of_the_patient(
    clinic, push, settings, mailoutbox
):
    settings.EMAIL_HOST = "127.0.0.1"
    Clinic.make("other-").physician.call("put", "alerts/browser/", push.subscription("outsider"))
    clinic.exam()
    exam = clinic.exam(vitals=DYING, indication="Marbury is blue")
    sweep(), sweep()
    headers = push.posts[0][1]
    said = {
        "title": "An emergency exam is waiting",
        "url": f"/exams/{exam.pk}/",
        "tag": exam.alerts.get().pk.hex,
        "is_pressing": True,
    }
    assert sorted(push.take()) == [(name, said) for name in PHYSICIANS]
    assert {mail.to[0] for mail in mailoutbox} == {f"{name}@example.org" for name in PHYSICIANS}
    link = f"{settings.PUBLIC_URL}/exams/{exam.pk}/"
    assert [mail.body for mail in mailoutbox] == 3 * [
        f"An emergency exam is waiting.\nSign in to see it: {link}\n"
    ]

    # A push service checks this signature against the key that the page subscribed with.
    assert (headers["Urgency"], headers["TTL"]) == ("high", "43200")
    token = headers["Authorization"].removeprefix("vapid t=").split(",")[0]
    signed, _, signature = token.rpartition(".")
    point, raw = decoded(clinic.physician.call("get", "alerts/")["key"]), decoded(signature)
    der = utils.encode_dss_signature(int.from_bytes(raw[:32]), int.from_bytes(raw[32:]))
    key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
    key.verify(der, signed.encode(), ec.ECDSA(hashes.SHA256()))
    assert json.loads(decoded(signed.split(".")[1]))["aud"] == push.origin


def test_a_scan_ordered_for_today_alerts_its_nurse_or_else_every_nurse(clinic, push):
    patient = clinic.exam().patient

    def order(days, **details):
        due_on = str(timezone.localdate() + timedelta(days=days))
        clinic.physician.call(
            "put", f"patients/{patient.pk}/next-scan/", {"due_on": due_on} | details
        )

    order(1)
    assert told(push) == []
    order(0, nurse=clinic.nurse2.user.pk)
    assert told(push) == [("nurse2", "A physician has ordered a scan for today")]
    assert told(push) == []
    order(0)
    assert whom(push) == ["nurse", "nurse2"]
    order(0), raise_alerts(), order(3)  # It is put off before its alert has gone.
    assert told(push) == []


def test_an_exam_that_gets_worse_or_overdue_is_told_of_again(clinic, push):
    exam = clinic.exam(worried=True)
    assert told(push) == [(name, "An urgent exam is waiting") for name in PHYSICIANS]
    clinic.correct(exam, vitals=DYING)
    assert told(push) == [(name, "An emergency exam is waiting") for name in PHYSICIANS]
    clinic.correct(exam, vitals=dict.fromkeys(DYING))
    assert told(push) == []
    for rows, field in ((Exam, "waiting_since"), (Alert, "since")):
        rows.objects.update(**{field: F(field) - timedelta(minutes=61)})
    assert whom(push) == ["admin", *PHYSICIANS] and whom(push) == []


def test_a_blind_exam_that_the_model_raised_is_told_of_like_any_other(clinic, push):
    raised, plain = clinic.exam(), clinic.exam()
    revise_exam(raised, blind=True, raised_by_model=True)
    assert told(push) == []
    Exam.objects.update(waiting_since=timezone.now() - timedelta(hours=25))
    sweep()
    pushed = push.take()
    (page,) = {each["url"] for name, each in pushed if name == "admin"}
    assert page == f"/service/overview/?service={plain.service_id}"
    said = [each for name, each in pushed if name == "physician"]
    assert {each["url"] for each in said} == {f"/exams/{exam.pk}/" for exam in (raised, plain)}
    assert said[0] | {"url": "", "tag": ""} == said[1] | {"url": "", "tag": ""}


def test_findings_and_messages_reach_the_nurse_and_her_reply_the_physician(clinic, push):
    exam = clinic.exam()
    talk = f"exams/{exam.pk}/conversation/"
    clinic.physician.call("post", f"exams/{exam.pk}/notices/", {"kind": "urgent", "text": "Go"})
    sweep()
    ((name, said),) = push.take()
    assert (name, said["url"], said["is_pressing"]) == ("nurse", f"/visit/#/exam/{exam.pk}", True)
    for text in ("One", "Two"):
        clinic.physician.call("post", talk, {"text": text})
    assert told(push) == [("nurse", "A physician has written to you")]
    clinic.nurse.call("post", talk, {"text": "Going"})
    assert told(push) == [("physician", "A nurse has written about an exam")]
    Notice.objects.update(created_at=(then := timezone.now() - timedelta(minutes=16)))
    Alert.objects.filter(kind="finding").update(since=then)
    assert whom(push) == ["nurse", "nurse2", "physician"]
    clinic.nurse.call("post", f"exams/{clinic.exam().pk}/conversation/", {"text": "Anybody?"})
    assert whom(push) == PHYSICIANS


def test_an_outage_loses_no_alert_and_repeats_none(clinic, push, settings, mailoutbox, monkeypatch):
    def send(backend, messages, deliver=EmailBackend.send_messages):
        if messages[0].to == ["physician2@example.org"]:
            raise smtplib.SMTPRecipientsRefused({"physician2@example.org": (550, b"No")})
        return deliver(backend, messages)

    settings.EMAIL_HOST, push.status = "127.0.0.1", 503
    monkeypatch.setattr(EmailBackend, "send_messages", send)
    dealt_with, waiting = clinic.exam(vitals=DYING), clinic.exam(vitals=DYING)
    assert len(told(push)) == 6 and told(push) == [] and len(mailoutbox) == 4
    failures = {each["failure"] for each in clinic.physician2.call("get", "alerts/")["recent"]}
    assert failures == {"The push service answered 503.", "The mail server refused the address."}
    clinic.correct(dealt_with, withdraw_exam=True)
    push.status = 201
    try_again_now(), sweep(), try_again_now(), sweep()
    assert [said["url"] for _, said in push.take()] == 3 * [f"/exams/{waiting.pk}/"]
    assert len(mailoutbox) == 4


def test_an_emergency_goes_ahead_of_a_backlog(clinic, push):
    for _ in range(7):
        clinic.exam()
    Exam.objects.update(waiting_since=timezone.now() - timedelta(hours=25))
    raise_overdue()
    clinic.exam(vitals=DYING)
    sweep()
    assert [said["is_pressing"] for _, said in push.take()] == 3 * [True] + 28 * [False]


def test_only_a_listed_service_is_posted_to_and_no_redirect_is_followed(clinic, push, settings):
    with PushService() as other:
        refusal = clinic.nurse.call("put", "alerts/browser/", other.subscription("x"), expect=400)
        assert "does not post to that push service" in refusal["detail"]
        push.status, push.location = 307, f"{other.origin}/x"
        clinic.nurse.call("post", "alerts/test/")
        clinic.nurse.call("post", "alerts/test/", expect=429)
        assert whom(push) == ["nurse"] and other.posts == []
        assert "redirect" in AlertDelivery.objects.get(state="failed").failure
        settings.PUSH_SERVICES = [other.origin]
        clinic.admin.call("post", "alerts/test/")
        assert whom(push) == []
        bad_keys = other.subscription("x") | {"keys": {"p256dh": "AAAA", "auth": "é"}}
        clinic.nurse.call("put", "alerts/browser/", bad_keys, expect=400)


PIECES = "https:// http:// fcm.googleapis.com web .push.apple.com .invalid @ : 443 / \\ # ? %2f x"


@given(st.lists(st.sampled_from([*PIECES.split(), "\n"]), max_size=4), st.sampled_from([0, 1, 2]))
def test_an_accepted_address_is_a_push_service_to_the_library_that_posts(pieces, where):
    """Only text is compared here."""
    parts = ["https://", "web.push.apple.com", "/token"]
    assert is_push_service("".join(parts))
    parts.insert(where, "".join(pieces))
    if is_push_service(address := "".join(parts)):
        url = parse_url(address)
        assert (url.scheme, url.port, url.auth) == ("https", None, None)
        assert url.host == "fcm.googleapis.com" or url.host.endswith(".push.apple.com")


def test_alerts_outlast_an_idle_login_but_not_a_sign_out_or_lost_access(clinic, push):
    clinic.physician.change_session(**{logins.ACTIVE: 0})
    clinic.physician.call("get", "me/", expect=401)
    clinic.physician2.post("/logout/")
    reset_sign_in(clinic.physician3.user, by=clinic.admin.user)
    clinic.exam(vitals=DYING)
    assert whom(push) == ["physician"]
    assert not Subscription.objects.filter(user__username__in=PHYSICIANS[1:]).exists()

    clinic.exam(vitals=DYING)
    raise_alerts()
    set_roles(service=clinic.service, user=clinic.physician.user, roles=["nurse"], by=None)
    assert whom(push) == []
    push.status = 410
    clinic.admin.call("post", "alerts/test/")
    assert whom(push) == ["admin"] and not clinic.admin.user.subscriptions.exists()


def test_a_shared_phone_takes_the_alerts_of_whoever_signed_in_last(clinic, push, settings):
    settings.IS_DEMO, phone = True, clinic.nurse
    for person, is_kept in ((clinic.nurse, True), (clinic.nurse2, False)):
        person.user.set_password("seven wet lanterns")
        person.user.save()
        del phone.cookies["sessionid"]
        form = {"login": person.user.username, "password": "seven wet lanterns"}
        assert phone.post("/login/", form, format="multipart").status_code == 302
        assert clinic.nurse.user.subscriptions.exists() == is_kept
    phone.call("put", "alerts/browser/", push.subscription("physician"))
    assert Subscription.objects.get(endpoint__endswith="/physician").user == clinic.nurse2.user
