import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import Font

from inference.labelled.file_names import FileFinder, patient_key
from inference.labelled.label_words import grade_scheme
from inference.labelled.sheets import BadSheet, Choices, Field, read_sheet
from inference.tasks.scales import COVERAGE_SCALE
from tests.sheets import workbook

FIELDS = {name: Field(name, (name,)) for name in ("name", "ward", "note")}
WESTERN = ["Zoë Müller", "José Ñúñez", "Åsa Ström", "O’Brien", "Seán Ó Sé", "É. Li", "Ida Moss"]
OTHERS = ["Łucja Żak", "李明", "Иван Петров", "محمد علي", "Nguyễn Thị"]


@pytest.fixture
def read(tmp_path):
    def read_it(content, **choices):
        (tmp_path / "sheet").write_bytes(content.encode() if isinstance(content, str) else content)
        sheet = read_sheet(tmp_path / "sheet", FIELDS, ["name"], Choices(**choices))
        return [(row["name"], row["note"]) for row in sheet.rows()]

    return read_it


@given(
    st.data(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]), st.sampled_from(",;\t")
)
def test_what_a_spreadsheet_saves_is_read_back(read, data, encoding, separator):
    names = st.sampled_from(WESTERN if encoding == "cp1252" else WESTERN + OTHERS)
    notes = st.sampled_from(["", "frail, deaf", "5'10\"", "two\nlines", "???"])
    rows = data.draw(st.lists(st.tuples(names, notes), min_size=1, max_size=5))
    writer = csv.writer(text := io.StringIO(), delimiter=separator)
    writer.writerows([["name", "ward", "note"], *([name, "3", note] for name, note in rows)])
    assert read(text.getvalue().encode(encoding)) == rows


@given(st.integers(0, 4), st.integers(0, 2), st.sampled_from(["ok", '"ok', 'ok"', '"a, b"']))
def test_an_open_quote_never_swallows_a_row_in_silence(read, row, column, later):
    cells = [[f"P{number}", "3", "ok"] for number in range(6)]
    cells[row][column] = '"' + cells[row][column]
    cells[5][2] = later
    with pytest.raises(BadSheet, match=f"Row {row + 2} has a quote that is left open"):
        read("name,ward,note\n" + "".join(",".join(each) + "\n" for each in cells))


@given(st.binary(max_size=60), st.sampled_from([b"", b"name,note\n", b"PK\3\4", b"\xff\xfe"]))
def test_any_bytes_are_read_or_refused_plainly(read, noise, start):
    try:
        rows = read(start + noise)
    except BadSheet as refusal:
        assert str(refusal).endswith((".", "?"))
    else:
        assert "\0" not in "".join(name for name, _ in rows)


def test_a_styled_cell_in_a_workbooks_last_row_is_no_row(read):
    def style(book):
        book["List"]["XFD1048576"].font = Font(bold=True)

    assert read(workbook({"List": [["name"], ["Ida"]]}, style)) == [("Ida", "")]


def test_a_hidden_tab_is_read_only_when_asked_for(read):
    def hide(book):
        book["Old"].sheet_state, book.active = "hidden", 1

    book = workbook({"Old": [["name"], ["Tom"]], "New": [["name"], ["Ida"]]}, hide)
    assert (read(book), read(book, tab="tab 1")) == ([("Ida", "")], [("Tom", "")])
    with pytest.raises(BadSheet, match="no such tab"):
        read(book, tab="Newer")


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        (b"\xd0\xcf\x11\xe0 an old .xls", {}, "Save it as .xlsx"),
        ("\n\n", {}, "is empty"),
        ("name,note\na,b\n", {"note": "remark"}, "needs a column named remark"),
        ("name,note\na,b\n", {"name": "column B", "note": "note"}, "B is chosen for two fields"),
        ("name,note\na,b\n", {"shoe": "note"}, "has no field shoe"),
    ],
)
def test_what_is_wrong_is_named(read, content, columns, message):
    with pytest.raises(BadSheet, match=message):
        read(content, columns=columns)


@pytest.mark.parametrize(
    ("column", "scale"),
    [
        ("B-line grade", COVERAGE_SCALE),
        ("Grade (0-3)", COVERAGE_SCALE),
        ("Grade (Soldati)", "own:gradesoldati"),
        ("B-line score", "own:blinescore"),
    ],
)
def test_only_a_plain_grade_is_coverage(column, scale):
    assert grade_scheme(column, ["0", "3"], None).scale == scale


def test_a_file_and_a_patient_are_the_same_however_a_program_wrote_them():
    assert FileFinder(["a/left 1.mp4"]).find("Left\u00a01") == {"a/left 1.mp4"}
    assert {patient_key(text) for text in ("12", "012", "12.0", "1.2000e+01")} == {"12"}
