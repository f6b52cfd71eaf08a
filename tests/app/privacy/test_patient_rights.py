import io
import json
import zipfile
from datetime import date

import pytest
import typst

from lusweb.audit.models import Event
from lusweb.exams.models import Patient
from lusweb.research.imports.erased import Erased
from lusweb.research.models import Job, Snapshot
from lusweb.storage import files
from lusweb.storage.files import STORES, store
from lusweb.upkeep.inventory import expected_files, orphans
from lusweb.upkeep.rows import dump_rows
from tests.clinic import predicted, work_off
from tests.media import NAME, zipped

pytestmark = pytest.mark.admin
NUMBER = "MRN-QX7781"  # With letters that no id, hash or time can hold.


def all_rows():
    dump_rows(rows := io.StringIO())
    return rows.getvalue().lower()


def stored_files():
    return {name for alias in STORES for name, _ in store(alias).walk()}


def handed_over(clinic, patient):
    record = zipfile.ZipFile(io.BytesIO(clinic.admin.download(f"patients/{patient.pk}/handover/")))
    return {name.rpartition("/")[2]: record.read(name) for name in record.namelist()}


def erase(clinic, patient):
    clinic.admin.call("post", f"patients/{patient.pk}/erase/", {"name": patient.name})


@pytest.fixture
def clip(clinic):
    exam = clinic.exam(clinic.patient(identifier=NUMBER), history="Lives above the bakery")
    clip = clinic.clip(exam)
    clinic.answer(clip, grade=1, comment="Seen at the bakery", shown=predicted(clip).pk)
    clinic.physician.download(f"reports/{clinic.sign(exam, plan='Visit the bakery')['id']}/pdf/")
    clinic.correct(exam, reason="Told at the bakery", history="Left the bakery")
    order = {"next_scan_in_days": 2, "next_scan_note": "Scan at the bakery"}
    clinic.amend(
        exam, text="The bakery rang", plan="Ring the bakery", comparison="As at the bakery", **order
    )
    clinic.nurse.call("post", f"exams/{exam.pk}/conversation/", {"text": "I am at the bakery"})
    path = f"patients/{exam.patient_id}/"
    clinic.nurse.call("put", f"{path}summary/", {"version": 0, "allergies": "Bakery flour"})
    clinic.physician.call("put", f"{path}next-scan/", {"due_on": None, "note": "Not at the bakery"})
    clinic.nurse.call("put", f"{path}discharge/", {"reason": "Back at the bakery"})
    retake = {"kind": "retake", "zone": "R1", "text": "Again, at the bakery"}
    notice = clinic.physician.call("post", f"exams/{exam.pk}/notices/", retake)
    clinic.nurse.call(
        "post", f"notices/{notice['id']}/acknowledge/", {"reply": "The bakery is shut"}
    )
    return clip


def test_a_handover_holds_one_patients_record_and_no_clip_in_doubt(clinic, clip):
    held, other = (
        clinic.clip(clip.exam, "R2"),
        clinic.clip(clinic.exam(clinic.patient("Other Person"))),
    )
    clinic.nurse.call("post", f"clips/{held.pk}/report-identifier/")
    withdrawn = clinic.clip(clip.exam, "R3")
    clinic.correct(clip.exam, withdraw_clips=[withdrawn.pk])
    clinic.answer(held, grade=3, comment="An unsigned guess")
    found = handed_over(clinic, clip.exam.patient)
    for words in ("Told at", "Left the", "bakery rang", "Ring the", "As at the", "is shut"):
        assert words in found["exam.json"].decode()
    assert b"unsigned guess" not in found["exam.json"]
    assert [name for name in found if name.endswith(".mp4")] == [f"R1-{clip.pk}.mp4"]
    assert (
        found["report-1.pdf"].startswith(b"%PDF")
        and json.loads(found["patient.json"])["name"] == NAME
    )
    assert json.loads(found["exam.json"])["answers"][0]["comment"] == "Seen at the bakery"
    assert {"report.signed", "patient.handed_over"} <= {
        e["action"] for e in json.loads(found["access.json"])
    }
    assert not any(
        word in b"".join(found.values()) for word in (b"Other Person", str(other.pk).encode())
    )


def test_erasure_leaves_nothing_of_a_patient_but_ids_in_the_audit_log(clinic, clip):
    other = clinic.clip(clinic.exam(clinic.patient("Other Person")))
    clinic.export()
    options = {"name": "Sprint", "pool": "random", "readers": ["physician2"]}
    sprint = clinic.admin.call("post", f"services/{clinic.service.pk}/sprints/", options)
    read = {"clip": clip.pk, "outcome": "label", "grade": 2, "seconds": 3}
    clinic.physician2.call("post", f"sprints/{sprint['id']}/turn/", read)
    clinic.upload(clinic.exam(clip.exam.patient))
    url, events = f"patients/{clip.exam.patient_id}/", list(Event.objects.values())
    assert all(word in all_rows() for word in ("marbury", "bakery", "qx7781"))

    clinic.admin.call("post", f"{url}erase/", {"name": "Other Person"}, 400)
    clinic.admin.call("post", f"{url}erase/", {"name": NAME.upper()})
    work_off()
    rows = all_rows()
    assert [word for word in ("marbury", "bakery", "qx7781") if word in rows] == []
    assert list(Event.objects.order_by("id").values())[: len(events)] == sorted(
        events, key=lambda e: e["id"]
    )
    left = stored_files()
    assert left == {each.name for each in expected_files()} and orphans() == []
    assert all(name == other.original_name or str(other.runs.get().pk) in name for name in left)
    assert Snapshot.objects.get().file_name == ""
    clinic.nurse.call("get", url, expect=404)
    for page in ("jobs", "sprints", "audit"):
        clinic.admin.call("get", f"services/{clinic.service.pk}/{page}/")


def test_a_misfiled_report_goes_with_the_patient_whom_it_names(clinic):
    first, second = clinic.patient(), clinic.patient("Other Person")
    clip = clinic.clip(exam := clinic.exam(first))
    clinic.answer(clip, grade=1)
    order = {"next_scan_in_days": 1, "next_scan_note": "Mrs Marbury's wet base"}
    report = clinic.sign(exam, impression="A wet base.", plan="Ring Mrs Marbury.", **order)
    clinic.amend(exam, text="Mrs Marbury is told.")
    clinic.amend(exam, clinic.physician2, text="This is not Mrs Marbury.", entered_in_error=True)
    clinic.nurse.call("post", f"exams/{exam.pk}/move/", {"patient": second.pk})
    clinic.sign(exam)

    theirs, hers = handed_over(clinic, second), handed_over(clinic, first)
    assert b"Marbury" not in b"".join(theirs.values()) and "report-1.pdf" in theirs
    assert [each["report"] for each in json.loads(hers["filed-in-error.json"])] == [report["id"]]
    assert not any(word in b"".join(hers.values()) for word in (b"wet base", b"Other Person"))
    erase(clinic, first)
    assert "marbury" not in all_rows()
    assert clinic.reading(exam)["signed"]["answers"][0]["grade"] == 1


def test_imports_forget_an_erased_patient(clinic):
    sheet = f"name,date of birth,MRN,address\n{NAME},9 March 1941,{NUMBER},The bakery\n"
    clinic.imported(sheet=f"{sheet}Other Person,1 May 1950,B2,\n".encode())
    clinic.imported(archive=zipped({"marbury1.mp4": b"no clip", "mrn_qx7781.mp4": b"nor this"}))
    erase(clinic, clinic.service.patient_set.get(name=NAME))
    results = str(list(Job.objects.values_list("result", "failure"))).lower()
    assert [word for word in ("marbury", "march", "qx7781", "bakery") if word in results] == []
    assert "new patients" in results


@pytest.mark.parametrize(
    ("name", "born", "number", "is_known"),
    [
        (" ".join(reversed(NAME.upper().split())), date(1941, 3, 9), "", True),
        ("Married Name", date(1941, 3, 9), "mrn qx7781", True),
        (NAME, date(1941, 9, 3), NUMBER, True),
        ("Twin Marbury", date(1941, 3, 9), "", False),
        (NAME, date(1970, 1, 1), "", False),
    ],
)
def test_an_erased_patient_is_known_again_by_any_two_details(clinic, name, born, number, is_known):
    erase(clinic, clinic.patient(identifier=NUMBER))
    assert Erased(clinic.service).has_patient(name, born, number) == is_known
    assert not Erased(type(clinic).make("other-").service).has_patient(name, born, number)


def test_a_pdf_that_is_being_made_during_erasure_leaves_no_file(clinic, clip, monkeypatch):
    compile_pdf = typst.compile

    def erase_and_compile(*arguments, **options):
        erase(clinic, clip.exam.patient)
        work_off()
        return compile_pdf(*arguments, **options)

    monkeypatch.setattr(typst, "compile", erase_and_compile)
    clinic.physician.get(f"/api/reports/{clip.exam.reports.get().pk}/pdf/")
    assert Patient.objects.get().erased_at and stored_files() == set()


def test_a_clip_that_is_being_analysed_during_erasure_leaves_no_file(clinic, monkeypatch):
    clip, put_folder = clinic.upload(clinic.exam()), files.put_folder

    def erase_and_put(*arguments):
        erase(clinic, clip.exam.patient)
        files.dispose_of_due()
        return put_folder(*arguments)

    monkeypatch.setattr(files, "put_folder", erase_and_put)
    work_off()
    assert Patient.objects.get().erased_at and stored_files() == set()
