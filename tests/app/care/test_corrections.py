"""The nurse putting things right."""

import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from lusweb.audit.models import Event
from lusweb.exams.models import Exam, Patient
from tests.media import clip_bytes
from tests.pdfs import text_of

pytestmark = pytest.mark.nurse


def listed(clinic, **query):
    return clinic.physician.call("post", "worklist/", query)["exams"]


def test_a_corrected_sign_moves_the_exam_and_its_old_value_stays_in_sight(clinic):
    exam, once = clinic.exam(vitals={"spo2": 79, "pulse": 80}), uuid.uuid4()
    assert listed(clinic)[0]["priority"] == 2
    clinic.correct(exam, id=once, vitals={"spo2": "97%"}, history="Ankles")
    clinic.correct(exam, vitals={"spo2": 96})
    clinic.correct(exam, id=once, vitals={"spo2": "97%"}, history="Ankles")
    assert listed(clinic)[0]["priority"] == 0
    seen = clinic.reading(exam)["exam"]
    assert (seen["vitals"]["spo2"], seen["vitals"]["pulse"]) == (96, 80)
    assert seen["corrections"][0]["changes"] == [
        {"label": "SpO₂", "old": "79 %", "new": "97 %"},
        {"label": "History", "old": "Not recorded", "new": "Ankles"},
    ]
    events = Event.objects.filter(action="exam.corrected")
    assert len(events) == 2 and "Ankles" not in str(events.values())
    clinic.sign(exam, expect=409, revision=1)


def test_a_correction_needs_a_reason_and_changes_all_or_nothing(clinic):
    clip = clinic.upload(clinic.exam())
    move = {str(clip.pk): "L1"}
    assert "Reason" in clinic.correct(clip.exam, expect=400, reason="", zones=move)["detail"]
    clinic.correct(clip.exam, expect=400, zones={str(clip.pk): "R9"})
    clinic.correct(clip.exam, expect=400, zones=move, withdraw_clips=[uuid.uuid4()])
    assert clinic.reading(clip.exam)["clips"][0]["zone"] == "R1"


def test_clips_are_moved_and_withdrawn(clinic):
    exam = clinic.exam(expected_clips=2)
    moved, withdrawn = clinic.clip(exam), clinic.clip(exam, "R2")
    clinic.answer(moved, grade=2), clinic.answer(withdrawn, grade=3)
    clinic.correct(exam, zones={str(moved.pk): "L1"}, withdraw_clips=[withdrawn.pk])
    assert (listed(clinic)[0]["clips_ready"], listed(clinic)[0]["clips_expected"]) == (1, 1)
    zones = clinic.sign(exam)["content"]["zones"]
    assert {zone["code"]: zone["grade"] for zone in zones if zone["grade"]} == {"L1": 2}


def test_a_withdrawn_exam_leaves_the_worklist_and_the_trend_but_not_the_record(clinic):
    exam = clinic.exam(vitals={"weight_kg": 50})
    clinic.correct(exam, withdraw_exam=True)
    assert listed(clinic) == [] and len(listed(clinic, show="withdrawn")) == 1
    assert "withdrawn" in clinic.sign(exam, expect=409)["detail"]
    reading = clinic.reading(clinic.exam(exam.patient))
    assert len(reading["trend"]) == 1 and reading["previous"] is None


def test_after_signing_a_correction_goes_to_the_physician(clinic):
    exam = clinic.exam(vitals={"spo2": 97})
    path = f"reports/{clinic.sign(exam)['id']}/pdf/"
    assert clinic.correct(exam, vitals={"spo2": 79})["exam"]["corrections"][0]["awaits_addendum"]
    (row,) = listed(clinic)
    assert (row["priority"], row["reasons"][-1]) == (2, "Corrected after signing")
    assert "79 %" not in text_of(clinic.nurse.download(path))
    clinic.amend(exam)
    text = text_of(clinic.nurse.download(path))
    assert "SpO2 79 %" in text and "97 %" in text and listed(clinic) == []

    clinic.correct(exam, withdraw_exam=True)
    assert len(listed(clinic)) == 1 and clinic.reading(exam)["signed"]
    clinic.amend(exam, text="The nurse scanned another patient.", entered_in_error=True)
    assert listed(clinic) == [] and Exam.objects.get().withdrawn_at


@pytest.mark.parametrize("error_days", [-365, 0, 400])
def test_the_phones_clock_is_corrected_for(clinic, error_days):
    clock = timezone.now() + timedelta(days=error_days)
    exam = clinic.exam(scanned_at=clock - timedelta(hours=3), phone_time=clock)
    assert abs(timezone.now() - timedelta(hours=3) - exam.scanned_at) < timedelta(minutes=1)


def test_vitals_are_taken_as_nurses_write_them(clinic):
    typed = {"systolic": "120/80", "spo2": "97 %", "temperature": "37,2°C", "weight_kg": "80kg"}
    assert clinic.exam(vitals=typed).vitals == {
        "systolic": 120,
        "spo2": 97,
        "temperature": 37.2,
        "weight_kg": 80,
    }
    for wrong in ({"weight_kg": "180 lb"}, {"pulse": "120/80"}):
        clinic.nurse.call(
            "put", f"exams/{uuid.uuid4()}/", {"patient": clinic.patient().pk, "vitals": wrong}, 400
        )


def test_a_patient_typed_offline_is_matched_only_when_that_is_certain(clinic):
    known = clinic.patient("José García", identifier="AB-12", research_consent=False)

    def send(name, pk=None, **more):
        typed = {"name": name, "birth_date": "1941-03-09", "research_consent": True, **more}
        body = {"patient": pk or uuid.uuid4(), "new_patient": typed}
        exam = clinic.nurse.call("put", f"exams/{uuid.uuid4()}/", body, 201)["exam"]
        likely = clinic.nurse.call("get", f"exams/{exam['id']}/visit/")["likely_patients"]
        return exam["patient"], {each["id"] for each in likely}

    patient, likely = send("garcia, jose")
    assert (patient["id"], patient["research_consent"], likely) == (str(known.pk), False, set())
    for name, more in (("Josefa García", {}), ("José García", {"identifier": "ZZ99"})):
        patient, likely = send(name, **more)
        assert patient["id"] != str(known.pk) and str(known.pk) in likely
    new = uuid.uuid4()
    assert send("Wendeline Okoro", new) == send("Wendeline Okoro", new)
    assert Patient.objects.get(pk=new).added_by == clinic.nurse.user


def test_an_exam_is_sent_only_by_whoever_recorded_it(clinic):
    path, body = (
        f"exams/{uuid.uuid4()}/",
        {"patient": clinic.patient().pk, "recorded_by": clinic.nurse2.user.pk},
    )
    clinic.nurse.call("put", path, body, 409)
    assert clinic.nurse2.call("put", path, body, 201)["exam"]["operator"] == "Nurse2"


def test_a_time_that_reads_the_same_is_no_correction(clinic):
    exam = clinic.exam(scanned_at=timezone.now().replace(second=30) - timedelta(hours=1))
    clinic.sign(exam)
    clinic.correct(exam, scanned_at=exam.scanned_at.replace(second=0))
    assert listed(clinic) == []


def test_the_model_raises_an_exam_once_its_clips_are_in_their_right_zones(clinic):
    exam, wet = clinic.exam(), clip_bytes(aim=3)
    *_, misplaced = (clinic.clip(exam, zone, wet) for zone in ("R1", "R2", "L1", "R3"))
    assert listed(clinic)[0]["priority"] == 0
    clinic.correct(exam, zones={str(misplaced.pk): "L2"})
    assert listed(clinic)[0]["priority"] == 1
