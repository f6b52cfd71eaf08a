import pytest

from lusweb.exams.news2 import news2

pytestmark = pytest.mark.nurse
WELL = {
    "breaths": 16,
    "spo2": 97,
    "systolic": 120,
    "pulse": 70,
    "temperature": 37,
    "on_oxygen": False,
    "consciousness": "alert",
}
# Both sides of every edge in the Royal College's chart: the sign, scale 2, on oxygen, value: points.
EDGES = [
    ("breaths", False, False, {8: 3, 9: 1, 11: 1, 12: 0, 20: 0, 21: 2, 24: 2, 25: 3}),
    ("spo2", False, False, {91: 3, 92: 2, 93: 2, 94: 1, 95: 1, 96: 0}),
    ("spo2", False, True, {91: 3, 92: 2, 95: 1, 96: 0, 100: 0}),
    ("spo2", True, False, {83: 3, 84: 2, 85: 2, 86: 1, 87: 1, 88: 0, 92: 0, 93: 0, 100: 0}),
    (
        "spo2",
        True,
        True,
        {83: 3, 84: 2, 85: 2, 86: 1, 87: 1, 88: 0, 92: 0, 93: 1, 94: 1, 95: 2, 96: 2, 97: 3},
    ),
    ("systolic", False, False, {90: 3, 91: 2, 100: 2, 101: 1, 110: 1, 111: 0, 219: 0, 220: 3}),
    (
        "pulse",
        False,
        False,
        {40: 3, 41: 1, 50: 1, 51: 0, 90: 0, 91: 1, 110: 1, 111: 2, 130: 2, 131: 3},
    ),
    (
        "temperature",
        False,
        False,
        {35.0: 3, 35.1: 1, 36.0: 1, 36.1: 0, 38.0: 0, 38.1: 1, 39.0: 1, 39.1: 2},
    ),
    (
        "consciousness",
        False,
        False,
        {"alert": 0, "confusion": 3, "voice": 3, "pain": 3, "unresponsive": 3},
    ),
]
CASES = [
    (WELL | {sign: value, "on_oxygen": oxygen}, scale_2, points + 2 * oxygen)
    for sign, scale_2, oxygen, values in EDGES
    for value, points in values.items()
]
WORDINGS = [
    (WELL | {"breaths": 21, "spo2": 93}, "NEWS2 4, low"),
    (WELL | {"breaths": 25}, "NEWS2 3, low-medium"),
    (WELL | {"breaths": 21, "spo2": 93, "pulse": 95}, "NEWS2 5, urgent"),
    (WELL | {"breaths": 25, "spo2": 91}, "NEWS2 6, urgent"),
    (WELL | {"breaths": 25, "spo2": 91, "pulse": 95}, "NEWS2 7, emergency"),
    (WELL | {"breaths": 21, "on_oxygen": None}, "NEWS2 at least 2, incomplete"),
    ({}, "NEWS2 not recorded"),
]


@pytest.mark.parametrize(("vitals", "scale_2", "total"), CASES)
def test_every_band_edge(vitals, scale_2, total):
    assert news2(vitals, scale_2=scale_2).total == total


@pytest.mark.parametrize(("vitals", "text"), WORDINGS)
def test_levels_and_missing_signs(vitals, text):
    assert str(news2(vitals, scale_2=False)) == text
