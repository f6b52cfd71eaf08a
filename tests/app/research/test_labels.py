"""A label is what somebody made final, on the dashboard and in exports alike."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lusweb.exams.models import Exam
from lusweb.research.dashboard.agreement import AXIS, agreement
from tests.app.research.test_exports import opened, signed, table
from tests.clinic import predicted

pytestmark = pytest.mark.admin


def counted(clinic):
    """The physician's class of each answer in each matrix."""
    found = clinic.admin.call("get", "dashboard/")["agreement"]
    return {
        name: [place for place, row in enumerate(matrix["counts"]) for _ in range(sum(row))]
        for name, matrix in found.items()
        if matrix["answers"]
    }


def exported(clinic):
    archive = opened(clinic, clinic.export())
    (clip,) = table(archive, "clips.csv")
    return {
        "label": (clip["label_source"], clip["label_grade"]),
        "answers": [(row["grade"], row["is_current"]) for row in table(archive, "answers.csv")],
        "frames": {row["label_grade"] for row in table(archive, "frames.csv")} - {""},
    }


def blind_clip(clinic):
    clip = clinic.clip()
    Exam.objects.filter(pk=clip.exam_id).update(blind=True)
    return clip


NOTHING = {"label": ("unreviewed", ""), "answers": [], "frames": set()}


@pytest.mark.parametrize("is_blind", [False, True])
def test_an_answer_counts_from_its_signing_until_its_report_is_withdrawn(clinic, is_blind):
    clip = blind_clip(clinic) if is_blind else clinic.clip()
    clinic.answer(clip, clinic.physician2, grade=3)
    clinic.answer(clip, grade=1)
    clinic.answer(clip, grade=2, first_frame=0, last_frame=1)
    assert (counted(clinic), exported(clinic)) == ({}, NOTHING)

    clinic.sign(clip.exam)
    assert counted(clinic) == {"blind" if is_blind else "unblind": [1]}
    assert exported(clinic) == {
        "label": ("clinical", "1"),
        "answers": [("1", "True"), ("2", "True")],
        "frames": {"2"},
    }
    clinic.amend(clip.exam, entered_in_error=True)
    assert (counted(clinic), exported(clinic)) == ({}, NOTHING)


def test_the_signed_answer_counts_until_an_addendum_replaces_it(clinic):
    signed(clinic, clip := clinic.clip(), grade=1)
    clinic.begin_addendum(clip.exam)
    clinic.answer(clip, grade=3)
    assert (counted(clinic), exported(clinic)["answers"]) == ({"unblind": [1]}, [("1", "True")])
    clinic.amend(clip.exam)
    assert counted(clinic) == {"unblind": [3]}
    assert exported(clinic)["answers"] == [("1", "False"), ("3", "True")]


@pytest.mark.parametrize("comment_stays_blind", [True, False])  # It did not, in 0.2.0.
def test_a_blind_answer_counts_once_when_a_comment_is_added(clinic, comment_stays_blind):
    clinic.answer(clip := blind_clip(clinic), grade=1)
    shown = predicted(clip).pk
    signed(clinic, clip, grade=1, comment="Faint.", shown=shown)
    clip.answers.filter(comment="Faint.").update(blind=comment_stays_blind)
    assert counted(clinic) == {"blind": [1]}


def test_a_cell_and_its_clip_show_the_physicians_answers(clinic):
    clinic.answer(clip := blind_clip(clinic), grade=1)
    prediction = predicted(clip)
    signed(clinic, clip, grade=2, shown=prediction.pk)
    clinic.answer(clinic.clip(), clinic.physician2, grade=3)
    query = f"cell=blind&said=1&called={prediction.grade}"
    (listed,) = clinic.admin.call("get", f"dashboard/clips/?{query}")["clips"]
    assert [(each["said"], each["blind"], each["is_final"]) for each in listed["answers"]] == [
        ("Grade 1", True, False),
        ("Grade 2", False, True),
    ]
    assert clinic.admin.get(f"/clips/{clip.pk}/").context["answers"] == listed["answers"]
    assert clinic.physician2.get(f"/clips/{clip.pk}/").context["answers"] is None


NAMES = st.sampled_from(AXIS).map(str)
ROWS = st.lists(st.tuples(st.integers(0, 7), NAMES, NAMES), min_size=1)


@settings(max_examples=10)
@given(ROWS, st.data())
def test_agreement_is_plain_percent_and_is_the_same_in_any_order(rows, data):
    found = agreement(rows)
    same = sum(one == other for _, one, other in rows)
    assert found["percent"]["value"] == pytest.approx(100 * same / len(rows), abs=1e-3)
    assert agreement(data.draw(st.permutations(rows))) == found
