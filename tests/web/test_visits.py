import uuid
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.readers.source import TaggedPatient
from lusweb.analysis import status
from lusweb.analysis.identity import tags_match
from lusweb.audit.models import Event
from lusweb.core.text import fold
from lusweb.exams.models import Exam, Patient
from tests.clinic import work_off
from tests.media import clip_bytes, dicom, lung_pictures, saved, write_video

pytestmark = pytest.mark.nurse


def clips_of(clinic, exam):
    return clinic.nurse.call("get", f"exams/{exam.pk}/visit/")["clips"]


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("Zoë O’Bríen-Müller", "muller obrien"),
        ("Łukasz Sørensen", "LUKASZ soren"),
        ("Жукова Алёна", "алена"),
        ("مُحَمَّد أحمد", "احمد محمد"),
        ("欧阳慧敏", "慧敏"),
        ("Anna Weiß", "weiss"),
        ("Anyone Else", "ab 12"),
    ],
)
def test_search_in_any_script_ignores_accents(clinic, name, typed):
    clinic.patient("Somebody Different")
    wanted = clinic.patient(name, identifier="AB-12")
    assert [
        each["id"] for each in clinic.nurse.call("post", "patients/search/", {"text": typed})
    ] == [str(wanted.pk)]


@given(st.text(st.characters(categories=["L", "M", "N", "P", "Zs"], max_codepoint=0x9FFF)))
def test_folding_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)


def test_likely_duplicates_are_flagged_and_consent_is_off_by_default(clinic):
    known = clinic.patient("José García")
    again = {"name": "Garcia, Josef", "birth_date": "1941-03-09"}
    assert clinic.nurse.call("post", "patients/", again, 409)["duplicates"][0]["id"] == str(
        known.pk
    )
    assert not clinic.nurse.call("post", "patients/", again | {"not_a_duplicate": True})[
        "research_consent"
    ]
    clinic.nurse.call("post", "patients/", again | {"name": "Wendeline Okoro"}, 201)


def test_only_a_physician_sets_scale_2(clinic):
    patient = clinic.patient()
    clinic.nurse.call("patch", f"patients/{patient.pk}/", {"spo2_scale_2": True}, 403)
    clinic.physician.call("patch", f"patients/{patient.pk}/", {"spo2_scale_2": True})
    assert clinic.exam(patient, vitals={"spo2": 89}).news2.total == 0


def test_sending_twice_makes_one_exam_that_is_listed_before_any_clip(clinic):
    path = f"exams/{uuid.uuid4()}/"
    body = {
        "patient": clinic.patient().pk,
        "vitals": {"temperature": "39,05", "breaths": 26, "pulse": 120},
        "expected_clips": 8,
    }
    clinic.nurse.call("put", path, body, 201)
    clinic.nurse.call("put", path, body | {"worried": True}, 200)
    clinic.nurse2.call("put", path, body, 409)
    (row,) = clinic.physician.call("post", "worklist/", {})["exams"]
    assert (row["priority"], row["reasons"]) == (3, ["NEWS2 at least 7, incomplete"])
    assert (row["clips_ready"], row["clips_expected"]) == (0, 8)


@pytest.mark.parametrize(
    "vitals", [{"spo2": 101}, {"temperature": 98.6}, {"pulse": "NaN"}, {"weight_kg": "a lot"}]
)
def test_impossible_vitals_are_refused_by_name(clinic, vitals):
    answer = clinic.nurse.call(
        "put", f"exams/{uuid.uuid4()}/", {"patient": clinic.patient().pk, "vitals": vitals}, 400
    )
    assert list(answer["fields"]["vitals"]) == list(vitals)


def test_she_gets_advice_and_never_a_grade(clinic, tmp_path):
    exam = clinic.exam()
    short = write_video(tmp_path / "a.mp4", lung_pictures()[1][:5], fps=10).read_bytes()
    sent = {
        "R1": clip_bytes(aim=3),
        "R2": short,
        "R3": clip_bytes(kind="pleural"),
        "R4": clip_bytes(),
    }
    first, *_ = [clinic.clip(exam, zone, content) for zone, content in sent.items()]
    clips = clips_of(clinic, exam)
    assert "under a second" in clips[1]["advice"]
    assert [clips[at]["advice"] for at in (0, 2, 3)] == [None, status.TOO_LOW, status.TOO_HIGH]
    assert clinic.nurse.call("get", "visit/")["exams"][0]["needs_a_look"] == 3
    assert "grade" not in str([clips, clinic.nurse.call("get", f"exams/{exam.pk}/")])
    assert list(clinic.nurse.call("get", f"clips/{first.pk}/timeline/")["columns"]) == ["time_s"]


def test_a_retake_supersedes_and_does_not_delete(clinic):
    exam = clinic.exam()
    clinic.upload(exam, "R1"), clinic.upload(exam, "R2")
    retake = clinic.upload(exam, "R1", retake=True)
    assert [clip["superseded_by"] for clip in clips_of(clinic, exam)] == [
        str(retake.pk),
        None,
        None,
    ]


def test_a_misfiled_exam_warns_and_can_be_moved(clinic):
    right = clinic.upload(clinic.exam()).exam
    misfiled = clinic.upload(clinic.exam(clinic.patient("Other Person"))).exam
    assert clips_of(clinic, misfiled)[0]["warnings"] == [status.SEEN_ELSEWHERE]
    clinic.nurse.call("post", f"exams/{misfiled.pk}/move/", {"patient": right.patient_id})
    assert Exam.objects.get(pk=misfiled.pk).patient == right.patient
    assert clips_of(clinic, misfiled)[0]["warnings"] == []
    assert Event.objects.get(action="exam.moved").detail["source"] == str(misfiled.patient_id)


def test_a_dicom_of_someone_else_warns_until_it_is_moved(clinic, tmp_path):
    content = saved(
        dicom(lung_pictures()[1][:2], PatientName="OKORO^WENDELINE"), tmp_path / "a"
    ).read_bytes()
    exam = clinic.clip(content=content).exam
    assert clips_of(clinic, exam)[0]["warnings"] == [status.OTHER_PATIENT]
    assert "OKORO" not in str(clips_of(clinic, exam))
    assert clinic.export()["snapshot"] is None
    clinic.nurse.call(
        "post", f"exams/{exam.pk}/move/", {"patient": clinic.patient("Wendeline Okoro").pk}
    )
    work_off()
    assert clips_of(clinic, exam)[0]["warnings"] == []


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        (("GARCIA^JOSE^M", "", ""), True),
        (("GARCIA", "", "19410309"), True),
        (("ガルシア=Garcia^Jose", "", ""), True),
        (("Typed Wrongly", "ab12", ""), True),
        (("GARCIA^ANA", "", ""), False),
        (("GARCIA^JOSE", "AB12", "19700101"), False),
        (("", "ZZ99", ""), False),
        (("Anonymized", "000", ""), None),
    ],
)
def test_comparing_a_dicoms_patient(tagged, expected):
    patient = Patient(
        folded_name="jose maria garcia", folded_identifier="ab12", birth_date=date(1941, 3, 9)
    )
    assert tags_match(TaggedPatient(*tagged), patient) is expected
