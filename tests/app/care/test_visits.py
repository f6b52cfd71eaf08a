import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydicom import Dataset

from inference.runtime.bundle import STARTERS, Bundle
from inference.runtime.runner import Classifier
from lusweb.analysis import status
from lusweb.audit.models import Event
from lusweb.exams.folding import fold
from lusweb.exams.models import Clip, Exam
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
    assert [clips[at]["advice"] for at in (0, 2, 3)] == [
        None,
        status.LOOKS_LIKE_BASE,
        status.NO_DIAPHRAGM,
    ]
    assert [clip["advice_kind"] for clip in clips] == [None, "retake", "one_more", "one_more"]
    assert clinic.nurse.call("get", "visit/")["exams"][0]["needs_a_look"] == 3
    assert "grade" not in str([clips, clinic.nurse.call("get", f"exams/{exam.pk}/")])
    assert list(clinic.nurse.call("get", f"clips/{first.pk}/timeline/")["columns"]) == ["time_s"]


def to_read(clinic, exam):
    return [clip["id"] for clip in clips_of(clinic, exam) if clip["to_read"]]


def test_a_retake_replaces_only_the_chosen_clip_and_only_once_it_proves_usable(clinic):
    exam = clinic.exam(expected_clips=2)
    chosen, other = clinic.clip(exam), clinic.clip(exam)
    paper = clinic.clip(exam, content=b"%PDF-1.4", replaces=chosen.pk)
    retake = clinic.upload(exam, replaces=chosen.pk)
    assert len(to_read(clinic, exam)) == 4
    work_off()
    assert to_read(clinic, exam) == [str(clip.pk) for clip in (other, paper, retake)]
    clinic.correct(exam, withdraw_clips=[paper.pk])
    (row,) = clinic.physician.call("post", "worklist/", {})["exams"]
    assert (row["clips_ready"], row["clips_expected"]) == (2, 2)
    clinic.correct(exam, withdraw_clips=[retake.pk])
    assert to_read(clinic, exam) == [str(chosen.pk), str(other.pk)]


def test_a_retake_that_names_no_clip_replaces_its_zones_only_one(clinic):
    exam = clinic.exam()
    only, _ = clinic.clip(exam), clinic.clip(exam, content=b"%PDF-1.4", retake=True)
    assert clinic.clip(exam, retake=True).replaces == only
    clinic.clip(exam, "R2"), clinic.clip(exam, "R2")
    assert clinic.clip(exam, "R2", retake=True).replaces is None


def test_an_unexpected_view_is_read_even_if_she_retakes_it(clinic):
    exam = clinic.exam()
    odd = clinic.upload(exam, "R3", clip_bytes(kind="pleural"))
    clinic.clip(exam, "R3", replaces=odd.pk)
    assert len(to_read(clinic, exam)) == 2


def test_a_real_pneumonia_is_not_steered_away_from(clinic, real_data, pipeline, monkeypatch):
    # The clinic's own map is made to flag nothing.
    lung_map = Classifier(Bundle.load(STARTERS / "lung_map"))
    monkeypatch.setitem(pipeline.classifiers, "lung_map", lung_map)
    content = (real_data / "pocus" / "Pneu_Pneumonia-LITFL-Ultrasound_crop.mp4").read_bytes()
    pneumonia = clinic.clip(zone="R3", content=content)
    assert clips_of(clinic, pneumonia.exam)[0]["advice_kind"] in (None, "one_more")  # not "retake"
    clinic.clip(pneumonia.exam, "R3", retake=True)
    assert str(pneumonia.pk) in to_read(clinic, pneumonia.exam)


def test_what_the_original_showed_outlives_it(clinic, tmp_path):
    region = Dataset()
    region.RegionSpatialFormat = region.RegionDataType = 1
    region.RegionLocationMinX0 = region.RegionLocationMinY0 = 0
    region.RegionLocationMaxX1 = region.RegionLocationMaxY1 = 199
    region.PhysicalUnitsXDirection = region.PhysicalUnitsYDirection = 3
    region.PhysicalDeltaX = region.PhysicalDeltaY = 0.05
    data = dicom(
        lung_pictures()[1][:2], PatientName="OKORO^WENDELINE", SequenceOfUltrasoundRegions=[region]
    )
    clip = clinic.clip(content=saved(data, tmp_path / "a").read_bytes())
    Clip.objects.update(original_name="")
    clinic.physician.call("post", f"clips/{clip.pk}/runs/"), work_off()
    clinic.physician.call("put", f"clips/{clip.pk}/repair/", {}), work_off()
    (again,) = clips_of(clinic, clip.exam)
    assert clip.runs.filter(state="done").count() == 3
    assert (again["warnings"], again["facts"]["mm_per_px"]) == ([status.OTHER_PATIENT], 0.5)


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
