import json
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from lusweb.audit.models import Event

pytestmark = pytest.mark.physician


def record_of(person, patient, query=""):
    return person.call("get", f"patients/{patient.pk}/record/{query}")


def ago(days):
    return timezone.now() - timedelta(days=days)


def test_the_course_has_every_visit_as_the_pages_of_the_record_have_it(clinic, monkeypatch):
    monkeypatch.setattr("lusweb.care.record.PAGE", 1)
    first = clinic.exam(scanned_at=ago(4), position="supine", vitals={"weight_kg": 84})
    clinic.answer(clinic.clip(first), grade=3, b_line_count=8, effusion=True)
    clinic.sign(first)
    clinic.sign(withdrawn := clinic.exam(first.patient, scanned_at=ago(2)))
    clinic.amend(withdrawn, entered_in_error=True)
    clinic.answer(clinic.clip(clinic.exam(first.patient)), grade=2)

    oldest, *later = clinic.nurse2.call("get", f"patients/{first.patient_id}/course/")
    assert [each["zones"] for each in later] == [[], []]
    (paged,) = record_of(clinic.nurse2, first.patient, "?skip=2")["exams"]
    assert all(oldest[key] == paged[key] for key in ("id", "vitals", "unlike"))
    assert oldest["zones"][0].items() <= paged["report"]["zones"][0].items()
    assert [oldest["zones"][0][key] for key in ("grade", "count", "effusion")] == [3, 8, True]


def test_it_has_every_exam_what_was_signed_and_one_plan(clinic):
    patient = clinic.patient()
    assert record_of(clinic.nurse2, patient)["plan"] is None
    first = clinic.exam(patient, scanned_at=ago(4), position="supine", vitals={"weight_kg": 84})
    clinic.answer(clinic.clip(first), grade=3, b_line_count=8, effusion=True)
    clinic.sign(first, plan="Furosemide 80 mg")
    clinic.sign(second := clinic.exam(patient, scanned_at=ago(2)), plan="Furosemide 40 mg")
    clinic.amend(second, clinic.physician2, text="Dizzy.", plan="Furosemide 20 mg")
    unsigned = clinic.exam(patient, position="sitting", symptoms={"dizziness": "standing"})
    clinic.answer(clinic.clip(unsigned), grade=2, comment="An unsigned guess")
    clinic.physician.call("post", f"exams/{first.pk}/notices/", {"kind": "urgent", "text": "Call"})

    record = record_of(clinic.nurse2, patient)
    assert record == record_of(clinic.physician, patient)
    assert (record["plan"]["text"], record["plan"]["author"]) == ("Furosemide 20 mg", "Physician2")
    latest, _, oldest = record["exams"]
    assert (latest["report"], latest["symptom_lines"]) == (None, ["Dizziness: on standing"])
    r1, r2, *_ = oldest["report"]["zones"]
    assert (r1["grade"], r1["count"], r1["effusion"], r1["consolidation"]) == (3, 8, True, None)
    assert r2["grade"] is None and oldest["vitals"]["weight_kg"] == 84
    assert oldest["unlike"] == ["Supine", "no grade for R2, R3, L1, L2, L3"]
    assert record["unacknowledged"] == oldest["urgent_findings"] != []
    assert not any(word in json.dumps(record) for word in ("guess", "prediction", "priority"))
    assert Event.objects.filter(action="patient.record_viewed", actor="nurse2").count() == 1

    clinic.amend(second, entered_in_error=True)
    record = record_of(clinic.nurse2, patient)
    assert record["plan"]["text"] == "Furosemide 80 mg" and record["exams"][1]["report"] is None
    assert len(record["exams"][1]["withdrawn_reports"]) == 1
    other = clinic.patient("Other Person")
    clinic.nurse.call("post", f"exams/{second.pk}/move/", {"patient": other.pk})
    assert record_of(clinic.nurse2, other)["exams"][0]["withdrawn_reports"] == []


def test_a_long_course_comes_in_pages_for_the_same_queries(clinic):
    patient, exams, queries = clinic.patient(), [], []
    record_of(clinic.nurse, patient)
    for count in (3, 20):
        for _ in range(count):
            exams.insert(0, clinic.exam(patient, scanned_at=ago(30 - len(exams))))
            clinic.sign(exams[0], next_scan_in_days=1)
        with CaptureQueriesContext(connection) as asked:
            record_of(clinic.nurse, patient)
        queries.append(len(asked))
    assert queries[0] == queries[1]

    def ids(query):
        return [exam["id"] for exam in record_of(clinic.nurse, patient, query)["exams"]]

    everything = [str(exam.pk) for exam in exams]
    assert [*ids(""), *ids("?skip=10"), *ids("?skip=20")] == everything
    assert ids(f"?around={everything[12]}") == everything[9:19]
    clinic.nurse.call("get", f"patients/{patient.pk}/record/?skip=-1", expect=400)
    clinic.nurse.call("get", f"patients/{patient.pk}/record/?around={clinic.exam().pk}", expect=404)


def test_the_summary_keeps_its_history_and_overwrites_no_colleague(clinic):
    path = f"patients/{clinic.patient().pk}/"
    first = {"version": 0, "allergies": "Penicillin", "dry_weight_kg": "80,5 kg"}
    for _ in range(2):
        assert clinic.nurse.call("put", f"{path}summary/", first)["version"] == 1
    clinic.physician.call("put", f"{path}summary/", {"version": 0, "allergies": ""}, expect=409)
    clinic.physician.call("put", f"{path}summary/", {"version": 1, "dry_weight_kg": 8}, expect=400)
    clinic.physician.call("put", f"{path}summary/", {"version": 1, "dry_weight_kg": None})
    versions = clinic.nurse2.call("get", f"{path}history/")["summaries"]
    assert [(each["author"], each["allergies"], each["dry_weight_kg"]) for each in versions] == [
        ("Physician", "Penicillin", None),
        ("Nurse", "Penicillin", 80.5),
    ]
    assert clinic.nurse2.call("get", f"{path}record/")["summary"] == versions[0]
    details = Event.objects.filter(action="summary.changed").order_by("id")
    assert [each.detail["fields"] for each in details] == [
        "allergies,dry_weight_kg",
        "dry_weight_kg",
    ]


def test_a_symptom_can_be_corrected_and_the_old_answer_stays(clinic):
    exam = clinic.exam(symptoms={"swelling": "none", "lying_flat": "unable"})
    clinic.correct(exam, symptoms={"swelling": "knees"}, expect=400)
    corrected = clinic.correct(exam, symptoms={"swelling": "ankles"})["exam"]
    assert corrected["symptom_lines"] == ["Lying flat: cannot", "Swelling: ankles"]
    change = {"label": "Swelling", "old": "None", "new": "Ankles"}
    assert corrected["corrections"][0]["changes"] == [change]
