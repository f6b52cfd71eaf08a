import re

from django.test import Client
from django.utils import timezone

from lusweb.accounts.models import ApiToken, Membership, Service, User
from lusweb.accounts.tokens import issue_token
from lusweb.web.throttle import PerUser
from tests.clinic import Clinic


def test_removal_takes_effect_at_once_but_the_last_admin_stays(clinic):
    exam, token = clinic.exam(), issue_token(clinic.nurse.user, name="Script", days=1)
    script = Client(headers={"Authorization": f"Bearer {token}"})
    assert script.get("/api/me/").json()["username"] == "nurse"
    for person in (clinic.nurse, clinic.admin):
        clinic.admin.post(
            f"/people/{person.user.memberships.get().pk}/", {"act": "remove"}, format="multipart"
        )
    clinic.nurse.call("get", f"exams/{exam.pk}/", expect=401)
    assert script.get("/api/me/").status_code == 401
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
    strict.cookies = clinic.nurse.cookies
    assert (
        strict.post("/api/patients/search/", {"text": "a"}, "application/json").status_code == 403
    )


def test_a_colleague_can_join_a_second_service_but_a_stranger_cannot_be_taken(clinic):
    stranger = Clinic.make("other-").nurse.user
    clinic.admin.post("/service/new/", {"name": "North"}, format="multipart", follow=True)
    for user in (clinic.nurse.user, stranger):
        form = {"colleague-person": user.pk, "colleague-role": "physician"}
        clinic.admin.post("/people/", form, format="multipart")
    assert sorted(clinic.nurse.user.memberships.values_list("role", flat=True)) == [
        "nurse",
        "physician",
    ]
    assert stranger.memberships.count() == 1
    clinic.nurse.call("get", "me/")


def test_starting_a_service_needs_a_name_and_happens_once(clinic):
    assert "not deleted" in clinic.admin.get("/service/new/").text
    for form in ({}, {"name": " "}, {"name": "North"}, {"name": "North"}):
        clinic.admin.post("/service/new/", form, format="multipart")
    assert sorted(Service.objects.values_list("name", flat=True)) == ["Care", "North"]


def test_a_token_is_shown_once_kept_as_a_hash_and_can_be_revoked(clinic):
    page = clinic.nurse.post(
        "/account/tokens/", {"name": "Scanner", "days": 30}, format="multipart"
    )
    token = re.search(r"lusweb_[\w-]+", page.content.decode())[0]
    assert token not in str(ApiToken.objects.values()) + clinic.nurse.get("/account/").text
    script = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})

    def status():
        return script.post("/api/patients/search/", {"text": "a"}, "application/json").status_code

    assert status() == 200 and script.get("/account/tokens/").status_code == 302
    row = ApiToken.objects.get()
    ApiToken.objects.update(expires_at=timezone.now())
    assert status() == 401
    row.save()
    clinic.nurse.post(f"/account/tokens/{row.pk}/revoke/")
    assert status() == 401


def test_one_users_flood_is_refused_and_holds_up_nobody_else(clinic, monkeypatch):
    monkeypatch.setattr(PerUser, "rate", "3/min")
    assert [clinic.nurse.get("/api/me/").status_code for _ in range(4)] == [200, 200, 200, 429]
    clinic.nurse2.call("get", "me/")


def test_a_phone_number_is_set_by_its_owner_or_an_admin_and_must_be_diallable(clinic):
    def phone():
        return User.objects.get(username="nurse").phone

    clinic.nurse.post("/account/", {"phone": "+44 (0)7700 900-123"}, format="multipart")
    refused = clinic.nurse.post("/account/", {"phone": "ask at the desk"}, format="multipart")
    assert "Give one phone number" in refused.text and phone() == "+44 (0)7700 900-123"
    assert phone() in clinic.admin.get("/people/").text
    details = f"/people/{clinic.nurse.user.memberships.get().pk}/details/"
    assert phone() in clinic.admin.get(details).text
    clinic.admin.post(details, {"name": "Nurse", "phone": "4417"}, format="multipart")
    assert phone() == "4417"
