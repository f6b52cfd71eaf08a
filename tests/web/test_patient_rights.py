import io
import json
import zipfile

import pytest

from lusweb.audit.models import Event
from lusweb.core.files import STORES, store
from lusweb.datasets.models import Snapshot
from lusweb.upkeep.inventory import expected_files, orphans
from lusweb.upkeep.rows import dump_rows
from tests.clinic import work_off
from tests.media import NAME

pytestmark = pytest.mark.admin


@pytest.fixture
def clip(clinic):
    exam = clinic.exam(clinic.patient(identifier="MRN-7781"), history="Lives above the bakery")
    clip = clinic.clip(exam)
    clinic.answer(clip, grade=1, comment="Seen at the bakery", shown=clip.runs.get().prediction.pk)
    clinic.physician.download(f"reports/{clinic.sign(exam, plan='Visit the bakery')['id']}/pdf/")
    return clip


def test_a_handover_holds_one_patients_record_and_no_clip_in_doubt(clinic, clip):
    held, other = (
        clinic.clip(clip.exam, "R2"),
        clinic.clip(clinic.exam(clinic.patient("Other Person"))),
    )
    clinic.nurse.call("post", f"clips/{held.pk}/report-identifier/")
    record = zipfile.ZipFile(
        io.BytesIO(clinic.admin.download(f"patients/{clip.exam.patient_id}/handover/"))
    )
    found = {name.rpartition("/")[2]: record.read(name) for name in record.namelist()}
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
    terms = {"name": "Sprint", "pool": "random", "readers": ["physician2"]}
    sprint = clinic.admin.call("post", f"services/{clinic.service.pk}/sprints/", terms)
    read = {"clip": clip.pk, "outcome": "label", "grade": 2, "seconds": 3}
    clinic.physician2.call("post", f"sprints/{sprint['id']}/turn/", read)
    clinic.upload(clinic.exam(clip.exam.patient))
    url, events = f"patients/{clip.exam.patient_id}/", list(Event.objects.values())

    clinic.admin.call("post", f"{url}erase/", {"name": "Other Person"}, 400)
    clinic.admin.call("post", f"{url}erase/", {"name": NAME.upper()})
    work_off()
    dump_rows(rows := io.StringIO())
    assert not any(word in rows.getvalue().lower() for word in ("marbury", "bakery", "7781"))
    assert list(Event.objects.order_by("id").values())[: len(events)] == sorted(
        events, key=lambda e: e["id"]
    )
    left = {name for alias in STORES for name, _ in store(alias).walk()}
    assert left == {each.name for each in expected_files()} and orphans() == []
    assert all(name == other.original_name or str(other.runs.get().pk) in name for name in left)
    assert Snapshot.objects.get().file_name == ""
    clinic.nurse.call("get", url, expect=404)
    for page in ("jobs", "sprints", "audit"):
        clinic.admin.call("get", f"services/{clinic.service.pk}/{page}/")


def test_a_misfiled_report_and_a_file_name_go_with_the_patient_whom_they_name(clinic, clip):
    first, second, report = (
        clip.exam.patient,
        clinic.patient("Other Person"),
        clip.exam.reports.get(),
    )
    revision = clinic.reading(clip.exam)["exam"]["revision"]
    withdrawal = {"text": "Wrong patient.", "entered_in_error": True, "revision": revision}
    clinic.physician.call("post", f"reports/{report.pk}/addenda/", withdrawal)
    clinic.nurse.call("post", f"exams/{clip.exam_id}/move/", {"patient": second.pk})
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as packed:
        packed.writestr("marbury_1.mp4", b"no clip")
    assert "marbury" in str(clinic.imported(archive=archive.getvalue()))

    assert b"Marbury" not in clinic.admin.download(f"patients/{second.pk}/handover/")
    clinic.admin.call("post", f"patients/{first.pk}/erase/", {"name": NAME})
    dump_rows(rows := io.StringIO())
    assert "marbury" not in rows.getvalue().lower() and second.exams.get().clips.exists()
