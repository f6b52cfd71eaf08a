"""Worklists, matching and the inbox. tests/installs has them over the network, with dcmtk."""

import copy
import io
from datetime import timedelta

import pytest
import trustme
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st
from pydicom import Dataset
from pydicom.pixels import pixel_array
from pydicom.uid import ExplicitVRLittleEndian, ImplicitVRLittleEndian, RLELossless

from inference.errors import PlainError
from lusweb.care.due import due_scans
from lusweb.care.orders import order_scan
from lusweb.clips.models import Run
from lusweb.exams.models import Exam
from lusweb.exams.protocols import PROTOCOLS
from lusweb.hospital.devices import calling_device, certificates_for
from lusweb.hospital.dicom import identity, receiving
from lusweb.hospital.dicom.tls import check_listener_settings
from lusweb.hospital.dicom.worklist import worklist
from lusweb.hospital.labels import zone_in
from lusweb.hospital.models import Study
from lusweb.storage import files
from lusweb.upkeep.inventory import expected_files, orphans
from tests.clinic import Clinic
from tests.hospital import register, scan, send
from tests.media import NAME

pytestmark = pytest.mark.nurse
KEYS = ("PatientName", "PatientID", "PatientBirthDate", "StudyInstanceUID", "AccessionNumber")


def order(clinic, name=NAME, in_days=0, nurse=None, **fields):
    patient, day = clinic.patient(name, **fields), timezone.localdate() + timedelta(days=in_days)
    order_scan(patient, clinic.physician.user, day, nurse=nurse and nurse.user.pk)
    return patient


def ask(device, day="", modality="US", **keys):
    (query := Dataset()).update(dict.fromkeys(KEYS, "") | keys)
    query.ScheduledProcedureStepSequence = [step := Dataset()]
    step.Modality, step.ScheduledProcedureStepStartDate = modality, day
    return worklist(device, query)


def picked(device, **keys):
    """The tags that a scanner copies from the worklist."""
    (item,) = ask(device, **keys)
    return {key: str(item.get(key)) for key in KEYS}


def waiting(clinic):
    return clinic.nurse.call("get", "inbox/")["studies"]


def file_all(clinic, study, patient, zone="R1", expect=None, who=None, **more):
    body = {"patient": patient.pk, "zones": {each["id"]: zone for each in study["instances"]}}
    return (who or clinic.nurse).call("post", f"inbox/{study['id']}/file/", body | more, expect)


def test_the_worklist_has_this_services_due_scans_and_matches_as_asked(clinic):
    device, today = register(clinic), f"{timezone.localdate():%Y%m%d}"
    order(clinic, "Zoë Missed", -3, identifier="H-1")
    order(clinic, "美咲 Later", 5)
    order(Clinic.make("other-"), "Not Ours")

    def names(**keys):
        return [str(item.PatientName) for item in ask(device, **keys)]

    assert names() == names(day=f"{today}-") == ["Zoë Missed", "美咲 Later"]
    for keys in ({"day": today}, {"PatientName": "MISS*^ZOE*"}, {"PatientID": "H-?"}):
        assert names(**keys) == ["Zoë Missed"]
    assert names(modality="CT") == names(PatientID="H") == names(day="-20000101") == []
    first, second = ask(device, PatientWeight=None)
    assert (first.SpecificCharacterSet, second.SpecificCharacterSet) == ("ISO_IR 100", "ISO_IR 192")
    assert first.PatientWeight is None and "RequestingPhysician" not in first


def test_a_study_from_the_worklist_joins_its_exam_and_only_its_unlabelled_clips_wait(clinic):
    device, patient = register(clinic), order(clinic, in_days=2, nurse=clinic.nurse2)
    tags = picked(device)
    for dataset in 2 * [scan(**tags, SeriesDescription="L4-12"), scan(**tags, ImageComments="r2")]:
        send(device, dataset)
    exam, (study,) = patient.exams.get(), waiting(clinic)
    assert (exam.operator, exam.is_waiting, exam.expected_clips) == (clinic.nurse2.user, True, 2)
    assert [clip.zone for clip in exam.clips.all()] == ["R2"] and not due_scans()
    assert study["exam"]["id"] == str(exam.pk) and len(study["instances"]) == 1
    file_all(clinic, study, clinic.patient("Somebody Else"), expect=409)
    for _ in range(2):
        file_all(clinic, study, patient, "L1")
    assert sorted(exam.clips.values_list("zone", flat=True)) == ["L1", "R2"]
    assert waiting(clinic) == [] and Study.objects.get().tagged == {}


def test_it_joins_the_visit_that_the_phone_has_sent_even_by_accession_number_alone(clinic):
    device, patient = register(clinic), order(clinic)
    tags = picked(device) | {"StudyInstanceUID": "1.2.3.4", "PatientName": "MARBURY^QUENNELL"}
    exam = clinic.exam(patient, vitals={"spo2": 93})
    send(device, scan(**tags, ViewName="Left upper anterior", StudyDate="20010101", StudyTime="12"))
    assert (patient.exams.get(), exam.clips.get().zone) == (exam, "L1")


@pytest.mark.parametrize(
    "typed_over",
    [
        {"PatientName": "Okafor^Ngozi"},
        {"PatientName": ""},
        {"PatientID": "H-2"},
        {"PatientBirthDate": "19410903"},
        {"StudyInstanceUID": "1.2.3", "AccessionNumber": ""},
    ],
)
def test_a_patient_is_never_guessed(clinic, typed_over):
    device = register(clinic, nurse=clinic.nurse.user.pk)
    order(clinic, identifier="H-1")
    send(device, scan(**picked(device) | typed_over, SeriesDescription="R1"))
    assert waiting(clinic)[0]["patient"] is None and not Exam.objects.exists() and due_scans()


def test_another_services_order_is_no_match_and_nor_is_a_renamed_study(clinic):
    other, device = Clinic.make("other-"), register(clinic, nurse=clinic.nurse.user.pk)
    patient, tags = order(clinic), picked(device)
    send(register(other, ae_title="THEIRS"), scan(**tags, SeriesDescription="R1"))
    assert waiting(other)[0]["patient"] is None and waiting(clinic) == []
    send(device, scan(**tags, SeriesDescription="R1"))
    send(device, scan(**tags | {"PatientName": "Okafor^Ngozi"}, SeriesDescription="R2"))
    assert patient.exams.get().clips.count() == 1 and waiting(clinic)[0]["patient"] is None


def test_the_nurse_is_warned_of_another_name_and_may_join_a_visit_or_discard(clinic):
    device, patient = register(clinic), clinic.patient("Ngozi Okafor")
    exam, unwanted = clinic.exam(patient, protocol="blue"), scan()
    for dataset in (scan(), unwanted):
        send(device, dataset)
    (study,) = waiting(clinic)
    assert len(list(expected_files())) == 2 and orphans() == []  # So a backup has them.
    found = clinic.nurse.call("get", f"inbox/{study['id']}/patients/{patient.pk}/")
    assert found["names_another"] and [each["id"] for each in found["exams"]] == [str(exam.pk)]
    second = study["instances"].pop()
    file_all(clinic, study, patient, expect=409)
    file_all(clinic, study, patient, "R4", 400, exam=exam.pk, despite_name=True)
    assert waiting(clinic)[0]["exam"] is None
    file_all(clinic, study, patient, "R3", who=clinic.nurse2, exam=exam.pk, despite_name=True)
    assert Exam.objects.get().clips_missing(exam.clips.count()) == 1
    clinic.nurse.call("post", f"inbox/{study['id']}/discard/", {"instances": [second["id"]]})
    assert Exam.objects.get().clips_missing(1) == 0 and waiting(clinic) == []
    send(device, unwanted)
    assert len(waiting(clinic)) == 1


def test_erasure_takes_the_patients_waiting_files_and_no_others(clinic):
    device, patient = register(clinic), order(clinic)
    for dataset in (scan(**picked(device)), scan(), scan(PatientName="Okafor^Ngozi")):
        send(device, dataset)
    assert [bool(each["patient"]) for each in waiting(clinic)] == [True, False, False]
    clinic.admin.call("post", f"patients/{patient.pk}/erase/", {"name": NAME})
    files.dispose_of_due()
    assert [each["tagged"]["name"] for each in waiting(clinic)] == ["Okafor^Ngozi"]
    assert len(list(files.store(files.ORIGINALS).walk())) == Study.objects.count() == 1


def test_a_file_that_comes_again_in_another_syntax_is_one_clip_unless_that_failed(clinic):
    device, patient = register(clinic, nurse=clinic.nurse.user.pk), order(clinic)
    dataset = scan(**picked(device), SeriesDescription="R1")

    def clips_after(syntax, **tags):
        (again := copy.deepcopy(dataset)).update(tags)
        again.file_meta.TransferSyntaxUID = syntax
        if syntax.is_compressed:
            again.compress(syntax, pixel_array(dataset), generate_instance_uid=False)
        send(device, again)
        return patient.exams.get().clips.count()

    assert clips_after(ExplicitVRLittleEndian) == clips_after(ImplicitVRLittleEndian) == 1
    assert clips_after(RLELossless) == 1
    Run.objects.update(state=Run.State.FAILED)
    assert clips_after(ImplicitVRLittleEndian) == 2
    # A scanner that uses a UID twice loses nothing.
    assert clips_after(RLELossless, ContentTime="120000") == 3
    assert clips_after(RLELossless, SOPInstanceUID="1.2.9") == 4


def test_scans_that_were_missed_long_ago_do_not_crowd_out_todays(clinic, monkeypatch):
    monkeypatch.setattr("lusweb.hospital.dicom.worklist.MOST_ITEMS", 1)
    order(clinic, "Long Missed", -90), order(clinic, "Due Today")
    assert [str(item.PatientName) for item in ask(register(clinic))] == ["Due Today"]


def test_a_file_that_is_not_kept_is_not_confirmed(clinic, monkeypatch):
    device = register(clinic)
    with pytest.raises(PlainError):
        receiving.receive(device, io.BytesIO(b"not DICOM"))
    monkeypatch.setattr(receiving, "MOST_WAITING", 0)
    with pytest.raises(OSError):
        send(device, scan())
    assert waiting(clinic) == []


def test_a_scanner_can_be_changed_but_not_into_another(clinic):
    device, _ = register(clinic, nurse=clinic.nurse.user.pk), register(clinic, ae_title="OTHER")
    path, moved = (
        f"devices/{device.pk}/",
        {"name": "Ward", "ae_title": "WARD", "address": "127.0.0.2"},
    )
    assert clinic.admin.call("put", path, moved)["nurse"] is None
    assert calling_device("WARD", "127.0.0.2", None) == device
    assert calling_device("WARD", "127.0.0.1", None) is None
    clinic.admin.call("put", path, moved | {"ae_title": "OTHER", "address": "127.0.0.1"}, 409)
    clinic.admin.call("put", path, moved | {"nurse": clinic.physician.user.pk}, 400)


def test_a_device_needs_more_than_a_title_and_the_network_needs_tls(clinic, settings):
    path, device = f"services/{clinic.service.pk}/devices/", register(clinic)
    clinic.admin.call("post", path, {"name": "A", "ae_title": "A"}, 400)
    clinic.admin.call("post", path, {"name": "A", "ae_title": "A", "certificate": "?"}, 400)
    clinic.admin.call("post", path, {"name": "A", "ae_title": "WARD", "address": "127.0.0.1"}, 409)
    assert calling_device("WARD", "::ffff:127.0.0.1", None) == device
    assert (
        calling_device("WARD", "127.0.0.2", None) is calling_device("A", "127.0.0.1", None) is None
    )
    settings.DICOM_PORT, settings.DICOM_HOST = 11112, "0.0.0.0"
    with pytest.raises(PlainError, match="unencrypted"):
        check_listener_settings()


@given(st.text(), st.uuids())
def test_any_text_becomes_one_valid_value_and_no_record_number_is_altered(text, pk):
    name = identity.person_name(text)
    assert len(name.encode()) <= 64 and name.count("^") <= 1 and not set(name) & set("\\=\n\0")
    assert identity.patient_id({"id": pk, "identifier": text}) in (text, str(pk))
    assert identity.order_in(identity.order_uid(pk)) == pk and identity.order_uid(pk).is_valid


def test_a_label_is_a_zone_only_if_it_is_nothing_else():
    labels = {
        "Lung · R3": "R3",
        "l1 left upper anterior": "L1",
        "R1 · L1": "",
        "R5": "",
        "L4-12": "",
    }
    assert {label: zone_in(label, PROTOCOLS["8-zone"]) for label in labels} == labels


def test_a_scanner_that_is_known_by_its_address_is_not_asked_for_a_certificate(clinic, settings):
    pem = trustme.CA().cert_pem.bytes().decode()
    register(clinic)
    register(clinic, ae_title="VAN", address=None, certificate=pem)
    assert [certificates_for(each) for each in ("::ffff:127.0.0.1", "127.0.0.2")] == ["", pem]
    register(clinic, ae_title="CART", certificate=pem)
    assert pem in certificates_for("127.0.0.1")
    settings.DICOM_PORT = 11112
    with pytest.raises(AssertionError, match="without TLS"):
        register(clinic, ae_title="BAY", certificate=pem)


def test_once_a_study_has_proved_to_be_anothers_its_next_clips_wait_for_a_nurse(clinic):
    device, listed = register(clinic), order(clinic, nurse=clinic.nurse)
    send(device, scan(**(tags := picked(device)), ImageComments="R1"))
    exam, other = listed.exams.get(), clinic.patient("Ada Other")
    clinic.nurse.call("post", f"exams/{exam.pk}/move/", {"patient": other.pk})
    for zone in ("R1", "R2"):
        send(device, scan(**tags, ImageComments=zone))
    (study,) = waiting(clinic)
    assert (exam.clips.count(), study["exam"], len(study["instances"])) == (1, None, 2)
