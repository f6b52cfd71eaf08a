import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.labelled.label_sheet import Columns, read_label_sheet
from inference.labelled.sheets import BadSheet
from inference.tasks.b_lines import B_LINES
from inference.tasks.label import Label
from inference.tasks.view import VIEW
from tests.sheets import workbook

ROWS = [
    ["file", "patient", "grade"],
    ["a.mp4", "7", "0"],
    ["Zoë, b.mp4", "7", "2"],
    ["c.mp4", "12", "3"],
]
EXPECTED = [("Zoë, b.mp4", "7", 2), ("a.mp4", "7", 0), ("c.mp4", "12", 3)]


@pytest.fixture
def read(tmp_path):
    (clips := tmp_path / "clips").mkdir()
    for name in ("a.mp4", "Zoë, b.mp4", "c.mp4", "patient_3_R1.mp4", "patient_4_R1.mp4"):
        (clips / name).write_text(name)

    def read_it(content, task=B_LINES, **columns):
        (tmp_path / "sheet").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return read_label_sheet(task, clips, tmp_path / "sheet", Columns(**columns))

    return read_it


def brief(data):
    return [(clip.name, clip.patient, clip.label.grade) for clip in data.clips]


@given(
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    start=st.sampled_from(["", "\ufeff", "Labels, spring study\n\n", "sep=;\n"]),
    case=st.sampled_from(
        [str, str.upper, lambda cell: f" {cell} ", lambda cell: cell.removesuffix(".mp4")]
    ),
    decimals=st.sampled_from(["", ".0", ",0"]),
    blanks=st.booleans(),
)
def test_a_sheet_reads_the_same_however_it_was_saved(
    read, separator, ending, start, case, decimals, blanks
):
    text = io.StringIO()
    for row in ROWS:
        cells = [case(cell + decimals if cell.isdigit() else cell) for cell in row]
        csv.writer(text, delimiter=separator, lineterminator=ending).writerows(
            [cells, *[["", "", ""]] * blanks]
        )
    assert brief(read(start + text.getvalue())) == EXPECTED


def test_a_workbook_with_a_cover_sheet(read):
    book = openpyxl.Workbook()
    book.active.append(["About this study"])
    sheet = book.create_sheet()
    for row in [["Labels"], [], *ROWS]:
        sheet.append([float(cell) if cell.isdigit() else cell for cell in row])
    book.save(buffer := io.BytesIO())
    assert brief(read(buffer.getvalue())) == EXPECTED


def test_present_allows_grades_1_to_3_and_patients_may_come_from_file_names(read):
    data = read("video_file,B-lines\npatient_3_R1,yes \npatient_4_R1,No\n")
    assert [(clip.patient, data.target.allowed(clip.label).tolist()) for clip in data.clips] == [
        ("3", [False, True, True, True]),
        ("4", [True, False, False, False]),
    ]


def test_another_score_is_never_taken_for_coverage(read):
    data = read("file,patient,Severity Score\na,1,2.0\nc,2,0\n", label="severity score")
    assert (data.target.scale, data.target.labels) == ("own:severityscore", ("0", "1", "2"))


def test_frame_ranges_count_from_one(read):
    text = "file,patient,view,first frame,last frame\na,1,Pleural,2,3\na,1,parenchymal,5,\n"
    (clip,) = read(text, VIEW).clips
    assert clip.frame_labels([True] * 5) == {
        1: Label("pleural"),
        2: Label("pleural"),
        4: Label("parenchymal"),
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("file,patient,grade\na,1,4\n", "Row 2: the label '4' is not 0 to 3"),
        ("file,patient,grade\na,1,1.5\n", "Row 2: the label '1.5'"),
        ("file,patient,grade\na,1,-1\n", "Row 2: the label '-1'"),
        ("file,patient,grade\na,1,?\n", "Row 2: the label"),
        ("file,patient,grade\na,1,1\na,1,2\n", "Row 3: this clip has another label"),
        ("file,patient,grade\na,1,1\na,2,1\n", "Row 3: .* under another patient"),
        ("file,grade\na,1\n", "Row 2 has no patient"),
        ("file,patient,label\na,1,1\nc,2,0\n", "only 0 and 1"),
        ("file,patient\na,1\n", "needs a column named grade"),
        ("file,patient,grade,Grade\na,1,1,2\n", "Two columns"),
        ("file,patient,grade\nZoë, b.mp4,1,2\n", "Row 2 has more cells"),
        ("file,patient,grade\na,#N/A,2\n", "Row 2 has no patient"),
        ('file,patient,grade,note\na,1,2,"dim\nc,2,0,\n', "Row 2 has a quote that is left open"),
        ("file,patient,Grade (Soldati),grade (LUS)\na,1,2,2\n", "Two columns, C and D"),
        ("file,patient,grade\nnowhere,1,2\n", "No labelled row"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(read, content, message):
    with pytest.raises(BadSheet, match=message):
        read(content)


@pytest.mark.real_data
def test_the_published_severity_sheet_loads_as_it_is(real_data):
    def load(name, **columns):
        return read_label_sheet(
            B_LINES, real_data / "blues", real_data / "blues" / name, Columns(**columns)
        )

    scores = load("severity-as-published.csv", label="Severity Score")
    assert (len(scores.clips), len(scores.patients)) == (251, 45)
    assert brief(scores) == brief(load("labels.csv", label="soldati_score"))
    assert brief(load("severity-as-published.csv", label="B-lines")) == brief(load("labels.csv"))


def test_training_takes_the_names_tabs_and_encodings_that_an_import_does(read, caplog):
    text = "File name;Patient No.;Lung zone;B-line grade\nZoë, b;7;R9;2\n"
    assert brief(read(text.encode("cp850"), encoding="cp850")) == EXPECTED[:1]
    book = workbook({"Spring": ROWS[:2], "Autumn": ROWS})
    assert brief(read(book, tab="Autumn")) == EXPECTED
    assert "not used: C (Lung zone)" in caplog.text and "not read: Spring" in caplog.text


def test_a_copy_of_a_clip_under_another_patient_is_refused(read, tmp_path):
    (tmp_path / "clips/patient_4_R1.mp4").write_text("patient_3_R1.mp4")
    with pytest.raises(BadSheet, match="under another patient"):
        read("file,grade\npatient_3_R1,2\npatient_4_R1,2\n")
