import re

from django.test import Client

from lusweb.accounts.models import Membership, User
from lusweb.accounts.people import setup_token
from tests.clinic import Clinic

PASSWORD = "seven wet lanterns"


def test_the_first_admin_link_works_once(db, client):
    url = f"/setup/{setup_token()}/"
    assert client.get("/setup/guess/").status_code == 404
    form = {
        "service": "Care",
        "name": "First Admin",
        "username": "first",
        "password1": PASSWORD,
        "password2": PASSWORD,
    }
    assert b"First Admin" in client.post(url, form, follow=True).content
    assert Membership.objects.get().role == "admin"
    assert Client().post(url, form | {"username": "second"}).status_code == 404


def test_an_invited_person_sets_a_password_once_and_signs_in(clinic, client):
    page = clinic.admin.post(
        "/people/", {"name": "New Nurse", "username": "New", "role": "nurse"}, format="multipart"
    )
    link = re.search(r"/join/[^<]+", page.content.decode())[0]
    assert (
        client.post(link, {"new_password1": "short", "new_password2": "short"}).status_code == 200
    )
    client.post(link, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert client.get(link).status_code == 404
    assert (
        client.post("/login/", {"login": "New", "password": PASSWORD}, follow=True).request[
            "PATH_INFO"
        ]
        == "/visit/"
    )


def test_guessing_a_password_is_slowed_down(clinic, client):
    User.objects.create_user("guessed", password=PASSWORD)
    for password in [*["wrong"] * 6, PASSWORD]:
        page = client.post("/login/", {"login": "guessed", "password": password})
    assert b"Too many" in page.content and "_auth_user_id" not in client.session


def test_removal_takes_effect_at_once_but_the_last_admin_stays(clinic):
    exam = clinic.exam()
    for person in (clinic.nurse, clinic.admin):
        clinic.admin.post(
            f"/people/{person.user.memberships.get().pk}/", {"act": "remove"}, format="multipart"
        )
    clinic.nurse.call("get", f"exams/{exam.pk}/", expect=404)
    assert b"needs an admin" in clinic.admin.get("/people/").content


def test_an_admin_gets_no_password_link_into_another_service(clinic):
    shared = Clinic.make("other-").physician.user
    member = Membership.objects.create(user=shared, service=clinic.service, role="nurse")
    page = clinic.admin.post(
        f"/people/{member.pk}/", {"act": "link"}, format="multipart", follow=True
    )
    assert b"/join/" not in page.content and b"do not manage" in page.content


def test_pages_are_not_cached_and_changes_need_the_csrf_token(clinic):
    response = clinic.physician.get("/worklist/")
    assert (
        response["Cache-Control"] == "no-store"
        and "default-src 'self'" in response["Content-Security-Policy"]
    )
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(clinic.nurse.user)
    assert (
        strict.post("/api/patients/search/", {"text": "a"}, "application/json").status_code == 403
    )


def test_a_colleague_can_join_a_second_service_but_a_stranger_cannot_be_taken(clinic):
    stranger = Clinic.make("other-").nurse.user
    clinic.admin.post("/service/new/", follow=True)
    for user in (clinic.nurse.user, stranger):
        form = {"name": "Whoever", "username": user.username, "role": "physician"}
        clinic.admin.post("/people/", form, format="multipart")
    assert sorted(clinic.nurse.user.memberships.values_list("role", flat=True)) == [
        "nurse",
        "physician",
    ]
    assert stranger.memberships.count() == 1
