"""Access that has ended stays ended."""

import re

import pytest
from django.contrib.auth.tokens import default_token_generator
from django.test import Client

from lusweb.accounts.models import Membership, User
from tests.browser.server import PASSWORD, until
from tests.clinic import Clinic, Person

NEW = {"name": "New Nurse", "username": "new", "email": "typo@example.org", "role": "nurse"}


def post(person, path, form):
    return person.post(path, form, format="multipart", follow=True)


def act(admin, username, act, **form):
    member = Membership.objects.filter(user__username=username).earliest("created_at")
    return post(admin, f"/people/{member.pk}/", {"act": act, **form})


def link_in(page):
    return re.search(r"/join/[^<]+", page.text)[0]


def works(link):
    return Client().get(link).status_code == 200


def password_opens(username):
    return Client().post("/login/", {"login": username, "password": PASSWORD}).status_code == 302


@pytest.fixture
def nurse(clinic):
    (user := clinic.nurse.user).set_password(PASSWORD)
    user.save()
    user.authenticator_set.create(type="totp", data={"secret": "A" * 32})
    assert password_opens("nurse")
    return user


def test_a_leavers_user_name_is_not_given_to_another_person(clinic, nurse):
    act(clinic.admin, "nurse", "remove")
    page = post(clinic.admin, "/people/", NEW | {"username": "nurse", "role": "admin"})
    assert "is taken" in page.text and not nurse.memberships.exists()
    assert not password_opens("nurse")


@pytest.mark.parametrize("left_under_an_earlier_release", [False, True])
def test_a_leaver_who_comes_back_starts_afresh(clinic, nurse, left_under_an_earlier_release):
    act(clinic.admin, "nurse", "remove")
    if left_under_an_earlier_release:
        nurse.save()  # with her password
        nurse.authenticator_set.create(type="totp", data={"secret": "A" * 32})
    page = post(clinic.admin, "/people/", {"colleague-person": nurse.pk, "colleague-role": "admin"})
    assert nurse.memberships.get().role == "admin" and works(link_in(page))
    assert not password_opens("nurse") and not nurse.authenticator_set.exists()


def test_only_the_newest_link_works_whoever_asked_for_it(clinic, client, settings, mailoutbox):
    first, second = (link_in(act(clinic.admin, "nurse", "link")) for _ in range(2))
    assert not works(first) and works(second)
    assert "no longer works" in client.get(first).text
    settings.EMAIL_HOST = "mail.example.org"
    client.post("/login/forgotten/", {"username": "nurse"})
    (mail,) = until(lambda: mailoutbox)
    assert not works(second) and works(re.search(r"/join/\S+", mail.body)[0])


def test_a_link_from_before_the_upgrade_works_until_it_is_replaced(clinic):
    user = User.objects.get(username="nurse")
    link = f"/join/{user.pk}/{default_token_generator.make_token(user)}/"
    assert works(link)
    act(clinic.admin, "nurse", "link")
    assert not works(link)


@pytest.mark.parametrize("has_another_service", [False, True])
def test_removal_ends_a_link_for_good(clinic, has_another_service):
    link, user = link_in(act(clinic.admin, "nurse", "link")), clinic.nurse.user
    if has_another_service:
        Membership.objects.create(user=user, service=Clinic.make("other-").service, role="nurse")
    act(clinic.admin, "nurse", "remove")
    assert not works(link)
    Membership.objects.create(user=user, service=clinic.service, role="nurse")
    assert not works(link)


@pytest.mark.parametrize("change", [{"act": "remove"}, {"act": "", "role": "nurse"}])
def test_links_end_with_the_admin_who_has_seen_them(clinic, change):
    leaver = Person("leaver", clinic.service, "admin")
    theirs = link_in(act(leaver, "nurse", "link"))
    ours = link_in(act(clinic.admin, "nurse2", "link"))
    act(clinic.admin, "leaver", **change)
    assert not works(theirs) and works(ours)


def test_a_withdrawn_invitation_frees_its_user_name_but_not_for_the_taking(clinic):
    link = link_in(page := post(clinic.admin, "/people/", NEW))
    assert "Withdraw invitation" in page.text
    act(clinic.admin, "new", "remove")
    assert not works(link)
    assert works(link_in(post(Clinic.make("other-").admin, "/people/", NEW)))
    assert clinic.admin.get("/people/").context["colleague_form"] is None


def test_correcting_an_address_sends_a_new_link_and_ends_the_old(clinic, settings, mailoutbox):
    settings.EMAIL_HOST = "mail.example.org"
    astray = link_in(post(clinic.admin, "/people/", NEW))
    details = f"/people/{Membership.objects.get(user__username='new').pk}/details/"
    right = link_in(post(clinic.admin, details, {"name": "Nia Nurse", "email": "nia@example.org"}))
    assert works(right) and not works(astray)
    assert mailoutbox[-1].to == ["nia@example.org"] and right in mailoutbox[-1].body
    assert User.objects.get(username="new").name == "Nia Nurse"


def test_an_admin_cannot_redirect_the_mail_of_someone_in_another_service(clinic):
    shared = Clinic.make("other-").physician.user
    member = Membership.objects.create(user=shared, service=clinic.service, role="nurse")
    page = post(clinic.admin, f"/people/{member.pk}/details/", {"name": "A", "email": "a@b.org"})
    assert "do not manage" in page.text and User.objects.get(pk=shared.pk).email == shared.email


def test_moving_to_another_phone_signs_the_lost_one_out(clinic):
    new = Person()
    new.user = clinic.nurse.user
    new.sign_in()
    page = post(new, "/account/authenticator/change/", {})
    assert page.request["PATH_INFO"] == "/account/authenticator/"
    clinic.nurse.call("get", "me/", expect=401)
    clinic.nurse2.call("get", "me/")
