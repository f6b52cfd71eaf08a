"""A physician who is also an admin learns no prediction on which she owes a blind answer."""

import pytest

from lusweb.accounts.models import Membership, Role
from lusweb.audit.log import record
from tests.app.research.test_exports import signed
from tests.app.research.test_labels import blind_clip
from tests.app.research.test_sprints import build
from tests.clinic import predicted

pytestmark = pytest.mark.admin


@pytest.fixture
def doctor(clinic):
    Membership.objects.create(user=clinic.physician.user, service=clinic.service, role=Role.ADMIN)
    return clinic.physician


def downloads(clinic, clip):
    snapshot = clinic.export()["snapshot"]["id"]
    return [f"snapshots/{snapshot}/file/", f"patients/{clip.exam.patient_id}/handover/"]


def check_refused(doctor, paths):
    for path in paths:
        for query in ("", "?check=true"):
            assert "blind answer: 1." in doctor.call("get", path + query, expect=409)["detail"]


def check_given(doctor, paths):
    for path in paths:
        doctor.call("get", f"{path}?check=true", expect=204)
        assert doctor.download(path).startswith(b"PK")


def test_a_clip_of_her_blind_sprint_is_in_no_figure_page_or_zip_until_it_ends(clinic, doctor):
    clinic.answer(clip := clinic.clip(), clinic.physician2, grade=1)
    clinic.sign(clip.exam, clinic.physician2)
    cell = f"dashboard/clips/?cell=unblind&said=1&called={predicted(clip).grade}"

    def seen_by(person):
        figures = person.call("get", "dashboard/")
        return {
            "withheld": figures["withheld"],
            "counted": figures["agreement"]["unblind"]["answers"],
            "listed": len(person.call("get", cell)["clips"]),
            "answers": len(person.get(f"/clips/{clip.pk}/").context["answers"] or []),
            "prediction": bool(person.call("get", f"clips/{clip.pk}/")["prediction"]),
        }

    everything = {"withheld": 0, "counted": 1, "listed": 1, "answers": 1, "prediction": True}
    nothing = {"withheld": 1, "counted": 0, "listed": 0, "answers": 0, "prediction": False}
    assert seen_by(doctor) == everything
    sprint, paths = build(clinic, "random"), downloads(clinic, clip)
    assert (seen_by(clinic.admin), seen_by(doctor)) == (everything, nothing)
    check_refused(doctor, paths)
    check_given(clinic.admin, paths)

    doctor.call("post", f"sprints/{sprint['id']}/close/")
    assert seen_by(doctor) == everything
    check_given(doctor, paths)


@pytest.mark.parametrize("is_read_by_her", [True, False])
def test_a_blind_exam_holds_up_her_downloads_only_until_it_is_read(clinic, doctor, is_read_by_her):
    paths = downloads(clinic, clip := blind_clip(clinic))
    check_refused(doctor, paths)
    if is_read_by_her:
        signed(clinic, clip, grade=1)
    else:
        clinic.answer(clip, clinic.physician2, grade=1)
        clinic.sign(clip.exam, clinic.physician2)
    check_given(doctor, paths)


def test_the_audit_log_does_not_tell_her_that_the_model_raised_a_blind_exam(clinic, doctor):
    exam = (clip := blind_clip(clinic)).exam
    exam.touch(raised_by_model=True)
    record(None, "exam.raised", exam, blind=True)

    def raised(person):
        events = person.call("get", f"services/{clinic.service.pk}/audit/")
        return [each["action"] for each in events].count("exam.raised")

    assert (raised(clinic.admin), raised(doctor)) == (1, 0)
    signed(clinic, clip, grade=1)
    assert raised(doctor) == 1


def test_to_check_a_download_is_not_to_take_it(clinic):
    clinic.clip()
    job = clinic.export()
    clinic.admin.call("get", f"snapshots/{job['snapshot']['id']}/file/?check=true", expect=204)
    assert clinic.admin.call("get", f"jobs/{job['id']}/")["snapshot"]["downloads"] == []
