import pytest

from inference.labelled.target import Target
from inference.tasks.b_lines import B_LINES
from inference.tasks.label import Label
from inference.tasks.scales import PRESENCE_SCALE
from inference.tasks.view import VIEW


@pytest.mark.parametrize(
    ("label", "words", "views", "grades"),
    [
        (Label("parenchymal", 0), "Grade 0", (0,), (0,)),
        (Label(grade=2), "Grade 2", (), (2,)),
        (Label("pleural"), "Pleural", (1,), ()),
        (Label(grade=1, scale=PRESENCE_SCALE), "B-lines present", (), (1, 2, 3)),
        (Label(grade=0, scale=PRESENCE_SCALE), "No B-lines", (), (0,)),
        (Label(grade=2, scale="soldati"), "Grade 2 (soldati)", (), ()),
        (Label(unreadable=True), "Unreadable", (), ()),
    ],
)
def test_each_task_takes_its_own_classes_from_a_label(label, words, views, grades):
    assert str(label) == words
    assert VIEW.classes(label, VIEW.scale) == views
    assert B_LINES.classes(label, B_LINES.scale) == grades


def test_a_scale_of_ones_own_is_neither_converted_nor_overrun():
    target = Target(B_LINES, "soldati", ("0", "1", "2"))
    assert target.allowed(Label(grade=2, scale="soldati")).tolist() == [False, False, True]
    assert not target.is_answered_by(Label(grade=2))
    assert not target.is_answered_by(Label(grade=1, scale=PRESENCE_SCALE))
    with pytest.raises(ValueError, match="not on the scale"):
        target.allowed(Label(grade=3, scale="soldati"))
