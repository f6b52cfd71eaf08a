import cv2
import numpy as np
import pytest
from django.core.files.storage import storages

from inference.tasks.scales import COVERAGE_SCALE
from lusweb.audit.models import Event
from lusweb.clips.models import Run
from lusweb.exams.models import Clip, Patient
from lusweb.reading.models import Answer
from lusweb.research.models import Job
from tests.media import clip_bytes, distinct, zipped

pytestmark = pytest.mark.admin
OPTIONS = {"name": "Old", "consent_basis": "consent"}


def archive(*names):
    return zipped({name: distinct(clip_bytes(), number) for number, name in enumerate(names)})


def test_an_archive_is_previewed_imported_once_and_kept_off_the_worklist(clinic):
    clips = archive("study/a.mp4", "study/b.mp4", "study/c.mp4", "study/d.mp4", "__MACOSX/._a.mp4")
    sheet = b"file;patient;zone;B-lines\na;1;R1;yes\nb;1;left 3;no\nc;2;R9;no\nz;2;R1;no\n"
    preview = clinic.job("imports/", OPTIONS, archive=clips, sheet=sheet)["result"]
    assert not Patient.objects.exists()
    assert preview["counts"] == {"new clips": 2, "labelled": 2, "patients": 1, "left out": 3}
    assert [problem[:22] for problem in preview["problems"]] == [
        "Row 4: the zone is not",
        "Row 5: its file is not",
        "study/d.mp4: Nothing s",
    ]

    assert clinic.imported(archive=clips, sheet=sheet) == preview
    assert clinic.imported(archive=clips, sheet=sheet)["counts"]["here already"] == 2
    assert len(list(storages["originals"].walk("staged"))) == 2  # The first preview's.
    assert sorted(Answer.objects.values_list("clip__zone", "scale", "grade", "source")) == [
        ("L3", "b-lines-present", 0, "imported"),
        ("R1", "b-lines-present", 1, "imported"),
    ]
    assert set(Run.objects.values_list("queue", "state")) == {("jobs", "done")}
    assert clinic.physician.call("post", "worklist/", {})["exams"] == []
    assert clinic.nurse.call("post", "patients/search/", {"text": "old"}) == []
    assert Event.objects.filter(action="archive.imported").first().detail == {
        "consent_basis": "consent"
    }


def test_patients_come_from_folders_and_a_repeat_never_restores_consent(clinic):
    clips = archive("all/Smith/1.mp4", "all/Smith/2.mp4", "all/Jones/1.mp4")
    assert clinic.imported(archive=clips)["counts"]["patients"] == 2
    (smith,) = clinic.admin.call("post", "patients/search/", {"text": "old smith"})
    clinic.admin.call("patch", f"patients/{smith['id']}/", {"research_consent": False})
    clinic.imported(archive=clips)
    assert clinic.export()["snapshot"]["clip_count"] == 1
    assert (
        "under another patient" in clinic.imported({"name": "Other"}, archive=clips)["problems"][0]
    )


def test_with_no_basis_or_with_our_own_patients_the_importer_gives_no_consent(clinic):
    ours = clinic.patient(identifier="007", research_consent=False)
    sheet = b"file,patient\na,7\nb,8\n"
    result = clinic.imported({"own_patients": True}, archive=archive("a.mp4", "b.mp4"), sheet=sheet)
    assert Clip.objects.get().exam.patient == ours and "record number" in result["problems"][0]
    clinic.imported({"consent_basis": "none"}, archive=zipped({"patient_9.mp4": clip_bytes()}))
    assert Clip.objects.count() == 2 and clinic.export()["snapshot"] is None


def test_bad_archives_and_bad_files_are_named(clinic):
    assert "not a zip" in clinic.job("imports/", OPTIONS, archive=b"PK broken")["failure"]
    result = clinic.imported(
        archive=zipped({"../../patient_1.mp4": b"x", "patient_2.mp4": b"nothing"})
    )
    assert result["problems"] == [
        "patient_2.mp4: This file is not a video, a picture or a DICOM image."
    ]


def stills(*names):
    """Quick to analyse."""
    return {
        name: cv2.imencode(".png", np.full((64, 64), shade, np.uint8))[1].tobytes()
        for shade, name in enumerate(names)
    }


def preview(clinic, files, options=None, **sheet):
    job = clinic.job("imports/", OPTIONS | (options or {}), archive=zipped(files), **sheet)
    assert job["state"] == "done", job["failure"]
    return job["result"]


def test_a_sheet_inside_the_zip_is_read_and_its_rows_are_stored_as_shown(clinic):
    sheet = "File name,Patient No.,Lung zone,B-line grade,Read by\na,1,1R,0,Al\nb,2,Left upper lateral,3,\n"
    files = stills("s/a.png", "s/b.png") | {"s/Labels.csv": sheet, "s/notes.xlsx": b""}
    result = clinic.imported(archive=zipped(files))
    shown = [(row["patient"], row["zone"], row["labels"][0]["grade"]) for row in result["rows"]]
    stored = Answer.objects.filter(scale=COVERAGE_SCALE).order_by("grade")
    assert shown == list(stored.values_list("clip__exam__patient__name", "clip__zone", "grade"))
    assert shown == [("Old 1", "R1", 0), ("Old 2", "L3", 3)]
    assert result["sheet"]["columns"][-1]["field"] is None
    assert "s/Labels.csv" in result["notes"][0] and "not read: s/notes.xlsx" in result["notes"][1]


def test_importing_again_brings_a_zone_and_a_label_that_were_missed(clinic):
    clips = zipped(stills("patient_1.png"))
    sheet = b"file,Bereich,Grad\npatient_1,R2,2\n"
    clinic.imported(archive=clips, sheet=sheet)
    options = {"columns.zone": "Bereich", "columns.label": "Grad", "scale": "coverage"}
    for _ in range(2):
        clinic.imported(options, archive=clips, sheet=sheet)
    assert list(Answer.objects.values_list("clip__zone", "grade")) == [("R2", 2)]


def test_a_word_for_nothing_is_no_patient_and_nor_is_a_rounded_number(clinic):
    sheet = b"file,patient,grade\na,#N/A,0\nb,n/a,2\nc,1.23E+11,3\n"
    result = preview(clinic, stills("s/a.png", "s/b.png", "s/c.png"), sheet=sheet)
    assert result["counts"] == {"left out": 3, "patients": 0}
    assert "Row 4: a spreadsheet has rounded" in result["problems"][0]
    assert "Row 2 has no patient" in result["problems"][1]


@pytest.mark.parametrize(
    ("names", "options", "patients"),
    [
        (["Moss/a.png", "Moss/b.png"], {}, ["Old moss", "Old moss"]),
        (["Moss/May/a.png", "Moss/June/b.png"], {"folder_level": 1}, ["Old moss", "Old moss"]),
        (["all/Moss/a.png", "all/Reed/b.png"], {}, ["Old moss", "Old reed"]),
        (["all/patient_1.png", "all/b.png"], {}, ["Old 1"]),
    ],
)
def test_which_folder_is_a_patients(clinic, names, options, patients):
    assert [row["patient"] for row in preview(clinic, stills(*names), options)["rows"]] == patients


def test_ranges_of_frames_are_read_as_in_training(clinic):
    sheet = b"file,patient,grade,first frame,last frame\na,1,2,2,3\na,1,0,5,\nb,1,2,1,9999\n"
    result = clinic.imported(archive=archive("a.mp4", "b.mp4"), sheet=sheet)
    stored = Answer.objects.values_list("first_frame", "last_frame", "grade")
    assert sorted(stored) == [(1, 2, 2), (4, 4, 0)]
    assert "a label runs past that" in result["problems"][0]


@pytest.mark.parametrize(
    ("first", "second", "sheet"),
    [
        ({}, {}, b"file\npatient_7\n"),
        ({}, {"name": "Other"}, b"file,grade\npatient_7,9\n"),
        ({"own_patients": True}, {"own_patients": True}, b"file\npatient_7\n"),
    ],
    ids=["the same", "another name and a wrong row", "our own patient"],
)
def test_an_archive_imported_again_as_no_research_use_leaves_exports(clinic, first, second, sheet):
    ours, clips = clinic.patient(identifier="7"), archive("patient_7.mp4")
    clinic.imported(first, archive=clips)
    earlier = clinic.export()
    assert earlier["snapshot"]["clip_count"] == 1
    result = clinic.imported(second | {"consent_basis": "none"}, archive=clips, sheet=sheet)
    assert result["counts"]["taken out of research"] == 1
    assert clinic.admin.call("get", f"jobs/{earlier['id']}/")["snapshot"]["blocked"]
    assert not clinic.imported(first, archive=clips)["rows"][0]["research_use"]
    assert clinic.export()["snapshot"] is None
    assert Patient.objects.get(pk=ours.pk).research_consent


def test_a_new_clip_with_no_research_use_stays_out_though_its_patient_consents(clinic):
    clinic.patient(identifier="7")
    options = {"own_patients": True, "consent_basis": "none"}
    clinic.imported(options, archive=archive("patient_7.mp4"))
    assert Run.objects.get().state == "done" and clinic.export()["snapshot"] is None


@pytest.mark.parametrize("name", ["Old", "Other"])
def test_an_erased_patients_clips_do_not_come_back_nor_does_her_name(clinic, name):
    clips = zipped(stills("Moss/a.png", "Reed/b.png"))
    clinic.imported(archive=clips)
    erased = Patient.objects.get(name="Old moss")
    clinic.admin.call("post", f"patients/{erased.pk}/erase/", {"name": erased.name})
    result = clinic.imported({"name": name}, archive=clips, sheet=b"file\nMoss/a\n")
    assert result["problems"][0] == "File 1 of the archive: Its patient has been erased."
    assert Clip.objects.get().exam.patient.name == "Old reed"
    assert "moss" not in str(list(Job.objects.values_list("result"))).lower()


@pytest.mark.parametrize("content", ["", "covid\npneumonia\n"])
def test_a_file_that_is_only_named_like_labels_is_listed_and_stops_nothing(clinic, content):
    clips = zipped({"patient_1.mp4": clip_bytes(), "labels.txt": content})
    result = clinic.job("imports/", OPTIONS, archive=clips)["result"]
    assert result["counts"]["new clips"] == 1
    assert result["problems"][0].startswith("labels.txt: No labels are read")


def test_a_label_column_of_diagnoses_is_ignored_and_costs_no_clip(clinic):
    sheet = b"file,patient,label\na,1,pneumonia\n"
    result = clinic.job("imports/", OPTIONS, archive=archive("a.mp4"), sheet=sheet)["result"]
    assert result["counts"] == {"new clips": 1, "labelled": 0, "patients": 1}
    assert result["sheet"]["columns"][-1]["field"] is None
