import re
import time

import pytest
from django.test import Client

from lusweb.accounts.links import setup_token
from lusweb.accounts.models import Membership
from lusweb.audit.models import Event
from tests.browser.server import PASSWORD, app_code, until

NEW_PASSWORD = dict.fromkeys(("new_password1", "new_password2"), PASSWORD)


def where(response):
    return response.request["PATH_INFO"]


def with_password(name="physician"):
    client = Client()
    return client, client.post("/login/", {"login": name, "password": PASSWORD}, follow=True)


def is_in(client):
    return client.get("/api/me/").status_code == 200


@pytest.fixture
def enrol(clinic, monkeypatch):
    monkeypatch.setattr("django.db.transaction.on_commit", lambda callback: callback())
    clinic.physician.user.set_password(PASSWORD)
    clinic.physician.user.save()

    def through_the_pages(client):
        secret = re.search(r'id="secret">(\w+)', client.get("/", follow=True).text)[1]
        client.post("/account/authenticator/", {"code": app_code(secret)})
        return secret, re.findall(r"<code>(\d{8})", client.get("/account/codes/").text)

    return through_the_pages


def test_the_first_admin_link_works_once(db, client):
    url = f"/setup/{setup_token()}/"
    assert client.get("/setup/guess/").status_code == 404
    form = {"service": "Care", "name": "First Admin", "username": "first"}
    form |= {"password1": PASSWORD, "password2": PASSWORD}
    assert where(client.post(url, form, follow=True)) == "/account/authenticator/"
    assert Membership.objects.get().role == "admin"
    assert Client().post(url, form | {"username": "second"}).status_code == 404


def test_an_invited_person_is_mailed_a_link_that_works_once(clinic, client, settings, mailoutbox):
    settings.EMAIL_HOST = "mail.example.org"
    person = {"name": "New Nurse", "username": "New", "email": "new@example.org", "role": "nurse"}
    page = clinic.admin.post("/people/", person, format="multipart", follow=True)
    link = re.search(r"/join/[^<]+", page.text)[0]
    assert link in mailoutbox[0].body
    assert client.post(link, dict.fromkeys(NEW_PASSWORD, "short")).status_code == 200
    client.post(link, NEW_PASSWORD)
    assert client.get(link).status_code == 404
    assert where(with_password("New")[1]) == "/account/authenticator/"


def test_a_password_alone_opens_nothing(enrol):
    thief, owner = with_password()[0], with_password()[0]
    assert not is_in(thief) and thief.get("/worklist/").url == "/account/authenticator/"
    secret, _ = enrol(owner)
    assert is_in(owner) and not is_in(thief) and "_auth_user_id" not in thief.session

    later, page = with_password()
    assert where(page) == "/login/code/" and not is_in(later)
    code = app_code(secret, 1)
    assert where(later.post("/login/code/", {"code": code}, follow=True)) == "/worklist/"
    replaying = with_password()[0]
    assert "Incorrect" in replaying.post("/login/code/", {"code": code}).text
    assert {"login.began", "login.enrolled", "login.failed"} <= {
        e.action for e in Event.objects.all()
    }


def test_a_recovery_code_is_shown_once_and_works_once(enrol):
    _, codes = enrol(owner := with_password()[0])
    assert len(codes) == 10 and codes[0] not in owner.get("/account/codes/").text
    for works in (True, False):
        (client := with_password()[0]).post("/login/code/", {"code": codes[0]})
        assert is_in(client) == works


@pytest.mark.parametrize("step", ["password", "code"])
def test_guessing_is_slowed_down(enrol, step):
    _, codes = enrol(with_password()[0])
    client, right = (with_password()[0], codes[0]) if step == "code" else (Client(), PASSWORD)
    for guess in [*["000000"] * 6, right]:
        page = client.post(
            "/login/code/" if step == "code" else "/login/", {"login": "physician", step: guess}
        )
    assert "Too many" in page.text and not is_in(client)


def test_a_forgotten_password_is_reset_by_mail_and_the_code_is_still_asked(
    enrol, client, settings, mailoutbox
):
    enrol(before := with_password()[0])
    assert "sends no email" in client.get("/login/forgotten/").text
    settings.EMAIL_HOST = "mail.example.org"
    for name in ("nobody", "Physician"):
        assert (
            "on its way" in client.post("/login/forgotten/", {"username": name}, follow=True).text
        )
    (mail,) = until(lambda: mailoutbox)
    client.post(re.search(r"/join/\S+", mail.body)[0], NEW_PASSWORD)
    assert not is_in(before) and where(with_password()[1]) == "/login/code/"


def test_an_admin_resets_the_sign_in_of_someone_who_lost_their_phone(clinic, enrol, client):
    enrol(lost := with_password()[0])
    member = clinic.physician.user.memberships.get()
    page = clinic.admin.post(
        f"/people/{member.pk}/", {"act": "reset"}, format="multipart", follow=True
    )
    assert not is_in(lost) and where(with_password()[1]) == "/login/"
    client.post(re.search(r"/join/[^<]+", page.text)[0], NEW_PASSWORD)
    assert where(with_password()[1]) == "/account/authenticator/"


def test_someone_in_no_service_cannot_sign_in(clinic, enrol):
    clinic.physician.user.memberships.all().delete()
    assert "not in any service" in with_password()[1].text


def test_a_login_ends_when_idle_however_often_its_page_fetches(clinic, monkeypatch):
    start = time.time()

    def still_in(person, minutes, idle_minutes):
        monkeypatch.setattr(time, "time", lambda: start + 60 * minutes)
        return (
            person.get("/api/me/", headers={"X-Idle-Seconds": str(60 * idle_minutes)}).status_code
            == 200
        )

    assert [still_in(clinic.physician, at, at) for at in (10, 29, 31)] == [True, True, False]
    assert [still_in(clinic.nurse, at, at) for at in (239, 241)] == [True, False]
    assert all(still_in(clinic.admin, at, 1) for at in range(20, 720, 20))
    assert not still_in(clinic.admin, 721, 0)
