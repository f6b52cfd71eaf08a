import io
from datetime import date, datetime

import openpyxl
import pytest
from django.core.files.storage import storages
from hypothesis import given
from hypothesis import strategies as st

from lusweb.analysis.models import Run
from lusweb.audit.models import Event
from lusweb.datasets.imports.dates import read_date
from lusweb.exams.models import Clip, Patient
from lusweb.reviews.models import Answer
from tests.media import clip_bytes, distinct, zipped

pytestmark = pytest.mark.admin
TERMS = {"name": "Old", "consent_basis": "consent"}


def archive(*names):
    return zipped({name: distinct(clip_bytes(), number) for number, name in enumerate(names)})


def patients():
    return sorted(
        Patient.objects.values_list("name", "birth_date", "identifier", "research_consent")
    )


def test_an_archive_is_previewed_imported_once_and_kept_off_the_worklist(clinic):
    clips = archive("study/a.mp4", "study/b.mp4", "study/c.mp4", "study/d.mp4", "__MACOSX/._a.mp4")
    sheet = b"file;patient;zone;B-lines\na;1;R1;yes\nb;1;left 3;no\nc;2;R9;no\nz;2;R1;no\n"
    preview = clinic.job("imports/", TERMS, archive=clips, sheet=sheet)["result"]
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
    assert "not a zip" in clinic.job("imports/", TERMS, archive=b"PK broken")["failure"]
    result = clinic.imported(
        archive=zipped({"../../patient_1.mp4": b"x", "patient_2.mp4": b"nothing"})
    )
    assert result["problems"] == [
        "patient_2.mp4: This file is not a video, a picture or a DICOM image."
    ]


def workbook():
    book = openpyxl.Workbook()
    for row in (
        ["Surname", "First name", "DOB", "MRN", "Consent"],
        ["Müller", "Zoë", datetime(1941, 3, 9), 12.0, True],
        ["Okoro", "Ada", datetime(1950, 11, 23), 7, None],
    ):
        book.active.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    "sheet",
    [
        "name,date of birth,record number,consent\nZoë Müller,1941-03-09,12,yes\nAda Okoro,1950-11-23,7,\n",
        "\ufeffPatients\r\n\r\nName;DOB;MRN;Consent\r\n"
        "Zoë  Müller;09.03.1941;12;Y\r\n;;;\r\nAda Okoro;23.11.1950;7;\r\n",
        "Born\tFull Name\tID\tconsent\n3/9/1941 00:00\tZoë Müller\t12\tTRUE\n11/23/1950\tAda Okoro\t7\n",
        'name,birth date,id,consent\nZoë Müller,9 March 1941,12,1\nAda Okoro,"Nov 23, 1950",7,\n',
        workbook(),
    ],
    ids=["clean", "european", "american", "in words", "workbook"],
)
def test_a_patient_list_reads_the_same_however_it_was_saved(clinic, sheet):
    content = sheet if isinstance(sheet, bytes) else sheet.encode()
    assert clinic.imported(sheet=content)["counts"] == {"new patients": 2}
    assert clinic.imported(sheet=content)["counts"] == {"here already": 2}
    assert patients() == [
        ("Ada Okoro", date(1950, 11, 23), "7", False),
        ("Zoë Müller", date(1941, 3, 9), "12", True),
    ]


def test_doubtful_dates_are_asked_about_and_wrong_rows_are_listed(clinic):
    sheet = b"name,dob,id\nAnn,01/02/1950,1\nBob,01/02/50,2\nCy,30/30/1950,3\n"
    sheet += b"Dee,03/03/1950,1\nEd,03/03/1950,1.2E+11\n"
    assert (
        "Row 2: the dates may have the day or the month first"
        in clinic.job("imports/", TERMS, sheet=sheet)["failure"]
    )
    problems = clinic.imported({"date_order": "month-first"}, sheet=sheet)["problems"]
    causes = ("four-digit year", "no such date", "another name", "rounded")
    assert all(
        f"Row {row}:" in text and cause in text
        for row, (text, cause) in enumerate(zip(problems, causes, strict=True), 3)
    )
    assert patients() == [("Ann", date(1950, 1, 2), "1", True)]


@given(
    st.dates(date(1890, 1, 1), date(2030, 1, 1)),
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%Y%m%d",
            "%Y/%m/%d",
            "%d.%m.%Y",
            "%d-%b-%Y",
            "%A %d %B %Y",
            "%B %d, %Y",
            "%Y-%m-%dT00:00:00Z",
        ]
    ),
)
def test_dates_in_any_usual_spelling(day, spelling):
    assert read_date(day.strftime(spelling), "day-first") == day
