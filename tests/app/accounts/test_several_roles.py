"""A small practice's doctor is also its admin, and may visit patients too."""

import pytest
from django.conf import settings

from lusweb.accounts.logins import idle_limit_s
from lusweb.accounts.models import User
from lusweb.audit.models import Event
from lusweb.exams.models import Exam


def give(clinic, person, *roles, by=None):
    member = person.user.memberships.earliest("created_at")
    path, form = f"/people/{member.pk}/", {"role": roles}
    return (by or clinic.admin).post(path, form, format="multipart", follow=True)


def roles_of(person):
    return next(iter(person.call("get", "me/")["all_roles"].values()))


def blind_clip(clinic, zone="R1"):
    Exam.objects.filter(pk=(exam := clinic.exam()).pk).update(blind=True)
    return clinic.clip(exam, zone)


def sees_result(person, clip):
    return person.get(f"/api/clips/{clip.pk}/heatmaps/b_lines/").status_code != 403


@pytest.mark.parametrize(
    ("roles", "widest", "home"),
    [
        (["physician", "admin"], "admin", "/worklist/"),
        (["nurse", "admin"], "admin", "/visit/"),
        (["nurse", "physician"], "physician", "/worklist/"),
    ],
)
def test_each_role_opens_its_pages(clinic, roles, widest, home):
    give(clinic, person := clinic.nurse, *roles)
    assert roles_of(person) == roles
    assert person.call("get", "me/")["roles"] == {str(clinic.service.pk): widest}
    assert person.get("/").url == home
    assert (person.get("/people/").status_code == 200) == ("admin" in roles)
    assert (person.get("/worklist/").status_code == 200) == ("physician" in roles)
    assert ('href="/visit/"' in person.get("/account/").text) == ("nurse" in roles)
    assert idle_limit_s(User.objects.get(pk=person.user.pk)) == settings.IDLE_S


def test_a_person_is_listed_once_and_removed_whole(clinic):
    member = clinic.physician.user.memberships.get()
    page = give(clinic, clinic.physician, "nurse", "physician", "admin")
    assert page.text.count('aria-label="Roles of Physician"') == 1
    clinic.admin.post(f"/people/{member.pk}/", {"act": "remove"}, format="multipart")
    assert not clinic.physician.user.memberships.exists()
    assert clinic.physician.get("/api/me/").status_code == 401


def test_nobody_is_left_with_no_role_and_no_service_with_no_admin(clinic):
    assert "at least one role" in give(clinic, clinic.nurse).text
    give(clinic, clinic.admin, "physician", "admin")
    assert "needs an admin" in give(clinic, clinic.admin, "physician").text
    assert roles_of(clinic.nurse) == ["nurse"] and roles_of(clinic.admin) == ["physician", "admin"]


def test_a_physician_reads_blind_whatever_else_she_is(clinic):
    give(clinic, doctor := clinic.physician, "nurse", "physician", "admin")
    clip = blind_clip(clinic, "R4")  # The picture is of another zone's view.
    advice = clinic.nurse.call("get", f"exams/{clip.exam_id}/")["clips"][0]["advice"]
    assert advice and not doctor.call("get", f"exams/{clip.exam_id}/")["clips"][0]["advice"]
    assert sees_result(clinic.admin, clip) and not sees_result(doctor, clip)
    assert clinic.answer(clip, grade=1)["blind"] and sees_result(doctor, clip)


def test_she_owes_no_answer_on_what_a_colleague_has_signed(clinic):
    give(clinic, doctor := clinic.physician, "physician", "admin")
    clinic.answer(clip := blind_clip(clinic), clinic.physician2, grade=1)
    assert not sees_result(doctor, clip)
    clinic.sign(clip.exam, clinic.physician2)
    late = clinic.clip(clip.exam, "L1")
    assert sees_result(doctor, clip) and not sees_result(doctor, late)


@pytest.mark.parametrize("between", [[], [["nurse"]]])
def test_dropping_the_role_to_look_is_audited_and_is_not_blind(clinic, between):
    doctor, clip = clinic.physician, blind_clip(clinic)
    give(clinic, doctor, "admin")
    assert sees_result(doctor, clip)
    for roles in [*between, ["physician", "admin"]]:
        give(clinic, doctor, *roles)
    assert not sees_result(doctor, clip)
    assert not clinic.answer(clip, grade=1)["blind"]
    assert clinic.answer(blind_clip(clinic), grade=1)["blind"]
    dropped = Event.objects.filter(action="member.set").earliest("id")
    assert dropped.detail == {"user": "physician", "was": "physician", "role": "admin"}
