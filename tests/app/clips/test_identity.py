from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.media.readers.source import TaggedPatient
from lusweb.clips.identity import tags_match
from lusweb.exams.folding import fold
from lusweb.exams.models import Patient

BORN = "19410309"


def check(known, name, number="", born=""):
    patient = Patient(
        name=known, folded_name=fold(known), folded_identifier="ab12", birth_date=date(1941, 3, 9)
    )
    return tags_match(TaggedPatient(name, number, born), patient)


@pytest.mark.parametrize(
    ("known", "tagged", "expected"),
    [
        ("Hans Müller", "MUELLER^HANS", True),
        ("Hans Müller", "MULLER^HANS", True),
        ("Hans Mueller", "Müller^Hans", True),
        ("Søren Ågård", "AAGAARD^SOEREN", True),
        ("John Paul Smith", "SMITH^JOHN^^MR", True),
        ("John Smith", "SMITH^JOHN^PAUL^REV^III", True),
        ("Smith, John P.", "SMITH^JOHN^PAUL", True),
        ("José María García", "GARCIA^JOSE^M", True),
        ("José García", "GARCIA LOPEZ^JOSE", True),
        ("José María García", "ガルシア=Garcia^Jose", True),
        ("Anne-Marie van der Berg", "VANDERBERG^ANNEMARIE", True),
        ("Mario Rossi", "Mr Mario Rossi", True),
        ("Mario Rossi", "MARIO^ROSSI", True),
        ("欧阳慧敏", "欧阳^慧敏", True),
        ("Jane Doe", "DOE^JANE", True),
        ("Mario Rossi", "ROSSI^MOIRA", False),
        ("Mario Rossi", "ROSSI^MARIA", False),
        ("Mario Rossi", "BIANCHI^MARIO", False),
        ("Michal Novak", "NOVAK^MICHAEL", False),
        ("John Paul Smith", "SMITH^JOHN^PETER", False),
        ("Mary Smith", "SMITH^J", False),
        ("Mary Smith", "JONES", False),
        ("Anong Suk", "ANONG^MALI", False),
        ("欧阳慧敏", "欧阳^敏慧", False),
        ("Mary Smith", "SMITH", None),
        ("Mary Smith", "SMITH^M", None),
        ("Mary Smith", "^MARY", None),
        ("Anna van der Berg", "VAN DER BERG", None),
        ("Hans Müller", "M?LLER^HANS", None),
        ("Varvara Zhukova", "Жукова^Варвара", None),
        ("Mary Smith", "^^^^", None),
    ],
)
def test_names_are_compared_by_component(known, tagged, expected):
    assert check(known, tagged) is expected


@pytest.mark.parametrize(
    "name",
    ["Anonymous", "ANONYMIZED^^", "Anon^123", "No Name", "TEST^PATIENT", "DOE^JOHN", "N/A", "XXX"],
)
def test_a_placeholder_names_nobody(name):
    assert check("Mario Rossi", name) is None
    assert check("Mario Rossi", name, "738201", "19700101") is None
    assert check("Mario Rossi", name, "AB-12") is True


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (("ROSSI^MOIRA", "ZZ99"), False),
        (("ROSSI^MARIO", "ZZ99"), False),
        (("ROSSI^MARIO", "ZZ99", BORN), None),
        (("", "ZZ99"), False),
        (("", "000"), None),
        (("", "", BORN), None),
        (("ROSSI^MARIO", "UNKNOWN", "19000101"), True),
        (("Typed Wrongly", "00AB-12"), True),
        (("ROSSI", "", BORN), True),
        (("ROSSI^MARIO", "AB12", "19700101"), False),
    ],
)
def test_numbers_and_birth_dates(tags, expected):
    assert check("Mario Rossi", *tags) is expected


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(max_size=30), st.text("rosimaü ^=?欧", max_size=30), st.sampled_from(["", BORN]))
def test_a_conflicting_number_is_never_a_match(known, tagged, born):
    assert check(known, tagged, "ZZ99", born) is not True
    assert check(known, known, "ZZ99", born) is not True
