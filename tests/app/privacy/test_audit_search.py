import pytest
from django.utils import timezone

from tests.app.research.test_exports import opened, signed
from tests.media import NAME

pytestmark = pytest.mark.admin


def events(clinic, query):
    return clinic.admin.call("get", f"services/{clinic.service.pk}/audit/?{query}")


def search(clinic, query):
    return [(event["actor"], event["action"]) for event in events(clinic, query)]


def test_it_is_searched_by_who_what_and_when(clinic):
    clip = clinic.clip()
    clinic.physician.download(f"clips/{clip.pk}/video/")
    assert search(clinic, "action=clip") == [
        ("physician", "clip.viewed"),
        ("nurse", "clip.received"),
    ]
    assert search(clinic, f"actor=physician&day={timezone.localdate()}") == [
        ("physician", "clip.viewed"),
        ("physician", "login.began"),
    ]
    assert search(clinic, "day=2001-01-01") == search(clinic, "before=1") == []


def test_every_subject_is_found_by_the_id_that_the_page_shows(clinic):
    signed(clinic, clinic.clip(), grade=1)
    everything = events(clinic, "")
    for kind, pk in {(event["subject_type"], event["subject_id"]) for event in everything}:
        own = [event for event in everything if event["subject_id"] == pk]
        for typed in (pk, pk[:8].upper(), pk[:13], f"{kind} {pk[:8]}"):
            assert events(clinic, f"subject={typed}") == own
        assert events(clinic, f"subject=sprint {pk[:8]}") == []


def test_a_patients_trail_is_their_whole_record_and_nobody_elses(clinic):
    clip, other = clinic.clip(), clinic.clip(clinic.exam(clinic.patient("Other Person")))
    for each in (clip, other):
        signed(clinic, each, grade=1)
        clinic.physician.download(f"clips/{each.pk}/video/")
    opened(clinic, clinic.export())
    query = f"patient={clip.exam.patient_id}"
    actions = [action for _, action in search(clinic, query)]
    for once in (
        "patient.added",
        "clip.viewed",
        "answer.saved",
        "report.signed",
        "export.downloaded",
    ):
        assert actions.count(once) == 1, once
    assert search(clinic, f"{query}&action=report.signed") == [("physician", "report.signed")]

    clinic.admin.call("post", f"patients/{clip.exam.patient_id}/erase/", {"name": NAME})
    assert {"exam.erased", "patient.erased"} <= {action for _, action in search(clinic, query)}


def test_another_services_patient_has_no_trail_here(clinic):
    patient = type(clinic).make("other-").patient()
    assert search(clinic, f"patient={patient.pk}") == search(clinic, f"subject={patient.pk}") == []
