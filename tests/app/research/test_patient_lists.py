import json
from datetime import date, datetime, timedelta

import pytest
from click.testing import CliRunner
from django.core.files.storage import storages
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from lusweb.cli.admin import admin
from lusweb.exams.models import Patient
from lusweb.research import staging
from lusweb.research.imports.dates import read_date
from lusweb.research.models import Job
from tests.clinic import work_off
from tests.sheets import workbook

pytestmark = pytest.mark.admin
OPTIONS = {"name": "Old", "consent_basis": "consent"}
PLAIN = (
    "name,date of birth,record number,consent\n"
    "Zoë Müller,1941-03-09,12,yes\nAda Okoro,1950-11-23,7,\n"
)


def patients(*fields):
    fields = fields or ("name", "birth_date", "identifier", "research_consent")
    return sorted(Patient.objects.filter(erased_at=None).values_list(*fields))


def preview(clinic, sheet, **options):
    return clinic.job("imports/", OPTIONS | options, sheet=sheet)


def again(clinic, job, **changes):
    return clinic.job(f"jobs/{job['id']}/preview/", changes)


def confirm(clinic, job):
    return clinic.job(f"jobs/{job['id']}/confirm/")


def mapping(job):
    return {each["header"]: each["field"] for each in job["result"]["sheet"]["columns"]}


@pytest.mark.parametrize(
    "sheet",
    [
        PLAIN,
        "\ufeffPatients\r\n\r\nName;DOB;MRN;Consent\r\n"
        "Zoë  Müller;09.03.1941;12;Y\r\n;;;\r\nAda Okoro;23.11.1950;7;\r\n",
        "Born\tFull Name\tID\tconsent\n3/9/1941 00:00\tZoë Müller\t12\tTRUE\n11/23/1950\tAda Okoro\t7\n",
        'name,birth date,id,consent\nZoë Müller,9 March 1941,12,1\nAda Okoro,"Nov 23, 1950",7,\n',
        workbook(
            {
                "List": [
                    ["Surname", "First name", "DOB", "MRN", "Consent"],
                    ["Müller", "Zoë", datetime(1941, 3, 9), 12.0, True],
                    ["Okoro", "Ada", datetime(1950, 11, 23), 7, None, "a note at the side"],
                ]
            }
        ),
        PLAIN.replace(",", ";").encode("cp1252"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        "Forename(s),Surname,Date of Birth (dd/mm/yyyy),Record no.,Consent (Y/N)\n"
        "Zoë,Müller,09/03/1941,12.0,Y\nAda,Okoro,23/11/1950,7.0,n/a\n",
        "ID,Patient's name,D.O.B.,Name (next of kin),Hospital No,Consent?\n"
        "1,Zoë Müller,1941-03-09,Al,12,given\n2,Ada Okoro,1950-11-23,Bo,7,-\n",
    ],
    ids=[
        "clean",
        "european",
        "american",
        "in words",
        "workbook",
        "cp1252",
        "utf-16",
        "hints",
        "counter",
    ],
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
        in clinic.job("imports/", OPTIONS, sheet=sheet)["failure"]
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


def test_the_preview_shows_rows_as_they_are_then_stored_and_what_it_ignored(clinic):
    job = preview(clinic, b"No,Name,DOB (mm/dd/yyyy),MRN,Ward\n1, Ida  Moss,01/02/1950,n/a,East\n")
    assert mapping(job) == {
        "No": None,
        "Name": "name",
        "DOB (mm/dd/yyyy)": "born",
        "MRN": "identifier",
        "Ward": None,
    }
    (row,) = job["result"]["rows"]
    assert not patients()
    confirm(clinic, job)
    assert patients() == [("Ida Moss", date(1950, 1, 2), "", True)]
    assert row == {
        "row": 2,
        "name": "Ida Moss",
        "birth_date": "1950-01-02",
        "identifier": "",
        "research_consent": True,
        "outcome": "new",
    }


def test_another_language_and_encoding_are_chosen_without_uploading_again(clinic):
    sheet = "Пациенты\n\nИмя;Родился;Согласие\nИван Петров;1950-01-02;0\n".encode("cp1251")
    job = again(clinic, preview(clinic, sheet), encoding="cp1251")
    assert "needs a column named date of birth" in job["failure"]
    assert (job["result"]["sheet"]["header_row"], job["result"]["sheet"]["encoding"]) == (
        3,
        "cp1251",
    )
    assert list(mapping(job)) == ["Имя", "Родился", "Согласие"]
    job = again(clinic, job, columns={"name": "имя", "born": "column B", "consent": "Согласие"})
    confirm(clinic, job)
    assert patients() == [("Иван Петров", date(1950, 1, 2), "", False)]
    assert not list(storages["originals"].walk("staged"))


def test_a_sheet_that_cannot_be_decoded_still_offers_the_encodings(clinic):
    job = preview(clinic, "name,dob\n山田　太郎,1950-01-02\n".encode("cp932"))
    assert (
        "Choose its encoding" in job["failure"] and "cp932" in job["result"]["sheet"]["encodings"]
    )
    assert again(clinic, job, encoding="cp932")["result"]["rows"][0]["name"] == "山田 太郎"


def test_a_sheet_with_no_header_loses_no_row(clinic):
    options = {"header_row": 0, "columns.name": "column A", "columns.born": "column B"}
    clinic.imported(options, sheet=b"Ida Moss,1950-01-02\nTom Reed,1941-03-09\n")
    assert patients("name") == [("Ida Moss",), ("Tom Reed",)]


@pytest.mark.parametrize(
    "changes", [{"columns": {"shoe": "A"}}, {"encoding": "rot13"}, {"header_row": -1}]
)
def test_a_change_that_makes_no_sense_is_refused(clinic, changes):
    job = preview(clinic, PLAIN.encode())
    clinic.admin.call("post", f"jobs/{job['id']}/preview/", changes, expect=400)


def test_each_tab_is_offered_and_imported_from_one_upload(clinic):
    north = [["name", "dob"], ["Ida Moss", "1950-01-02"]]
    south = [["dob", "name"], ["1941-03-09", "Tom Reed"]]
    sheet = workbook({"About": [["Our wards"]], "North": north, "South": south})
    job = preview(clinic, sheet, **{"columns.name": "column A"})
    tabs = job["result"]["sheet"]["tabs"]
    assert [tab["name"] for tab in tabs if tab["is_read"]] == ["North"]
    assert "“South” is not read" in job["result"]["notes"][0]
    confirm(clinic, again(clinic, confirm(clinic, job), tab="south"))
    assert not list(storages["originals"].walk("staged"))
    assert patients("name") == [("Ida Moss",), ("Tom Reed",)]


@pytest.mark.parametrize(
    "header", ["Forename(s),Surname", "Firstnames,Surname", "First name,Name", "Name,Last name"]
)
def test_twins_stay_two(clinic, header):
    clinic.imported(sheet=f"{header},DOB\nNan,Moss,1950-01-02\nIda,Moss,1950-01-02\n".encode())
    assert patients("name") == [("Ida Moss",), ("Nan Moss",)]


@pytest.mark.parametrize(
    ("header", "cells", "stored"),
    [
        ("ID", ["2", "1", "4"], ["", "", ""]),
        ("ID", ["412", "77", "9001"], ["412", "77", "9001"]),
        ("MRN", ["1", "2", "003"], ["1", "2", "003"]),
        ("MRN", ["n/a", "N/A", "#N/A"], ["", "", ""]),
        ("MRN", ["-", "unknown", '="007"'], ["", "", "007"]),
    ],
)
def test_neither_a_row_counter_nor_a_word_for_nothing_is_a_record_number(
    clinic, header, cells, stored
):
    rows = "".join(f"{name},1950-01-02,{cell}\n" for name, cell in zip("ABC", cells, strict=True))
    clinic.imported(sheet=f"name,dob,{header}\n{rows}".encode())
    assert [number for _, number in patients("name", "identifier")] == stored


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("Consent (Y/N)", "N"),
        ("Research consent yes/no", "0.0"),
        ("Consent status", "Withdrawn"),
        ("Opted out", "yes"),
        ("Consent withdrawn", "2026-05-01"),
    ],
)
def test_a_withdrawal_is_recorded_and_no_later_list_undoes_it(clinic, header, cell):
    clinic.patient("Ida Moss")
    result = clinic.imported(sheet=f"name,dob,{header}\nIda Moss,1941-03-09,{cell}\n".encode())
    assert result["counts"] == {"consents withdrawn": 1}
    result = clinic.imported(sheet=b"name,dob,consent\nIda Moss,1941-03-09,yes\n")
    assert patients("research_consent") == [(False,)]
    assert "here already with no research consent: 1" in result["notes"][0]


@pytest.mark.parametrize(
    ("columns", "cells", "question", "answer"),
    [
        ("Einwilligung", "nein", "Column C may be about consent", {"consent": "Einwilligung"}),
        ("OK to share data?", "no", "Column C may be about consent", {"consent": "C"}),
        ("Status", "Withdrawn", "Column C may be about consent", {"consent": "C"}),
        ("Consent (treatment)", "yes", "Column C may be about consent", {"consent": ""}),
        ("Consent,Withdrew on", "yes,May", "Column D may hold withdrawals", {"withdrawn": "D"}),
    ],
)
def test_a_column_that_may_be_about_consent_is_asked_about(
    clinic, columns, cells, question, answer
):
    job = preview(clinic, f"name,dob,{columns}\nIda Moss,1941-03-09,{cells}\n".encode())
    assert question in job["failure"]
    (row,) = again(clinic, job, columns=answer)["result"]["rows"]
    assert row["research_consent"] == (answer == {"consent": ""})


@pytest.mark.parametrize(
    ("basis", "unasked", "said_yes"),
    [("consent", True, True), ("approval", False, True), ("none", False, False)],
)
def test_only_the_patient_can_consent_whatever_an_approval_allows(clinic, basis, unasked, said_yes):
    options = {"consent_basis": basis}
    clinic.imported(options, sheet=b"name,dob\nIda Moss,1941-03-09\n")
    clinic.imported(options, sheet=b"name,dob,consent\nTom Reed,1950-01-02,yes\n")
    assert patients("name", "research_consent") == [("Ida Moss", unasked), ("Tom Reed", said_yes)]


@pytest.mark.parametrize(
    ("header", "cell", "is_noted"),
    [
        ("Smoker", "no", True),
        ("Flu vaccine", "declined", True),
        ("Research nurse", "Bo Ek", False),
        ("Consent date", "2026-05-01", False),
        ("Alcohol withdrawal", "no", True),
    ],
)
def test_a_column_that_is_about_something_else_stops_nothing(clinic, header, cell, is_noted):
    result = clinic.imported(sheet=f"name,dob,{header}\nIda Moss,1941-03-09,{cell}\n".encode())
    assert patients("research_consent") == [(True,)]
    assert (f"C ({header}) holds yes and no" in str(result["notes"])) == is_noted


def test_last_names_alone_are_taken_if_no_column_could_hold_first_names(clinic):
    clinic.imported(sheet=b"Surname,DOB,Phone,Smoker\nMoss,1941-03-09,555 0100,no\n")
    assert patients("name") == [("Moss",)]


def test_rows_that_become_one_patient_are_named(clinic):
    job = preview(clinic, b"Vorname,Name,DOB\nIda,Moss,1941-03-09\nNan,Moss,1941-03-09\n")
    assert "taken as one patient: 2 and 3." in job["result"]["notes"][-1]


def test_a_list_with_two_numbers_finds_its_patients_by_the_one_that_was_stored(clinic):
    clinic.imported(sheet=b"name,dob,NHS number\nIda Moss,1941-03-09,943\n")
    sheet = b"name,dob,Hospital number,NHS number,consent\nIda Moss,1941-03-09,H7,943,no\n"
    assert clinic.imported(sheet=sheet)["counts"] == {"consents withdrawn": 1}


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("Vorname,Surname,dob\nIda,Moss,1941-03-09\n", "no column named first name"),
        ("name,dob\n", "no rows under its header"),
        ("name,dob (dd/mm/yyyy)\nA,01/02/1950\nB,01/23/1950\n", "day or the month first"),
        ("name,dob\nIda Moss,15044\n", "Row 2: the date is a spreadsheet's day number"),
        ("name,dob\nn/a,1941-03-09\n", "Row 2: a name is needed"),
        ("name,dob,consent\nIda Moss,1941-03-09,✓\n", "Row 2: consent must be yes, no or empty"),
    ],
)
def test_what_cannot_be_read_safely_is_named(clinic, sheet, cause):
    job = preview(clinic, sheet.encode())
    assert cause in (job["failure"] or job["result"]["problems"][0])


def test_an_erased_patient_does_not_come_back_nor_does_her_name(clinic):
    clinic.imported(sheet=PLAIN.encode())
    erased = Patient.objects.get(identifier="12")
    clinic.admin.call("post", f"patients/{erased.pk}/erase/", {"name": erased.name})
    result = clinic.imported({"name": "Other"}, sheet=PLAIN.encode())
    assert result["problems"] == ["Row 2: this patient has been erased."]
    assert patients("name") == [("Ada Okoro",)]
    kept = str(list(Job.objects.values_list("result", "failure")))
    assert "Müller" not in kept and "1941-03-09" not in kept


def test_what_a_preview_quoted_is_forgotten_with_its_file(clinic):
    preview(clinic, PLAIN.encode())
    staging.expire_staged()
    assert "Okoro" in str(Job.objects.get().result)
    Job.objects.update(created_at=timezone.now() - timedelta(days=3))
    staging.expire_staged()
    assert Job.objects.get().result == {"counts": {"new patients": 2}, "problems": []}


def test_confirming_twice_is_one_import_unless_it_was_cancelled(clinic):
    path = f"jobs/{preview(clinic, PLAIN.encode())['id']}/confirm/"
    cancelled = clinic.admin.call("post", path)["id"]
    clinic.admin.call("delete", f"jobs/{cancelled}/")
    first, second = (clinic.admin.call("post", path)["id"] for _ in range(2))
    work_off()
    third = clinic.admin.call("post", path)
    assert cancelled != first == second == third["id"] and third["state"] == "done"


def test_the_command_line_shows_the_columns_and_takes_a_mapping(clinic, tmp_path):
    (path := tmp_path / "list.csv").write_bytes(
        "Imię;Data\nŁucja Żak;1950-01-02\n".encode("cp1250")
    )
    common = ["--user=admin", "import", f"--sheet={path}", "--name=Old", "--consent-basis=none"]
    asked = CliRunner().invoke(admin, [*common, "--encoding=cp1250"])
    assert asked.exit_code == 1 and mapping({"result": json.loads(asked.stdout)})["Imię"] is None
    choices = ["--encoding=cp1250", "--column=name=Imię", "--column=born=column B", "--confirm"]
    done = json.loads(CliRunner().invoke(admin, common + choices).stdout)
    assert done["imported"] and [(done["rows"][0]["name"],)] == patients("name") == [("Łucja Żak",)]
