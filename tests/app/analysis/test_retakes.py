"""In doubt, a retake replaces nothing, and both clips are read."""

from importlib import import_module

import pytest
from django.apps import apps

from inference.runtime.subjects import NOT_LUNG
from lusweb.analysis.models import Prediction
from tests.media import clip_bytes

pytestmark = pytest.mark.physician


def to_read(clinic, exam):
    return [clip["id"] for clip in clinic.reading(exam)["clips"] if clip["to_read"]]


@pytest.mark.parametrize("verdict", [{"unreadable": True}, {"grade": 0, "wrong_zone": True}])
def test_a_retake_that_the_physician_cannot_use_brings_its_clip_back(clinic, verdict):
    first = clinic.clip()
    retake = clinic.clip(exam := first.exam, replaces=first.pk)
    assert to_read(clinic, exam) == [str(retake.pk)]
    clinic.answer(retake, **verdict)
    assert "Still to read: R1" in clinic.sign(exam, expect=400)["detail"]
    clinic.answer(first, grade=3)
    assert clinic.sign(exam)["content"]["zones"][0]["grade"] == 3


def test_an_unreadable_retake_takes_no_signed_finding_away(clinic):
    first = clinic.clip()
    clinic.answer(first, grade=3), clinic.sign(exam := first.exam)
    clinic.answer(clinic.clip(exam, replaces=first.pk), unreadable=True)
    assert clinic.amend(exam)["content"]["zones"][0]["grade"] == 3
    assert clinic.physician.call("post", "worklist/", {})["exams"] == []


def test_what_does_not_look_like_lung_may_be_disease_and_is_kept(clinic):
    odd = clinic.clip()
    odd.runs.update(abstained=NOT_LUNG)
    assert clinic.reading(odd.exam)["clips"][0]["advice_kind"] == "one_more"
    clinic.clip(odd.exam, replaces=odd.pk)
    assert len(to_read(clinic, odd.exam)) == 2


def test_a_clip_whose_view_is_unknown_is_kept(clinic):
    unchecked = clinic.clip()
    Prediction.objects.all().delete()
    clinic.clip(unchecked.exam, replaces=unchecked.pk)
    assert len(to_read(clinic, unchecked.exam)) == 2


def test_an_upgrade_shows_every_clip_of_an_exam_that_is_not_yet_signed(clinic):
    odd = clinic.clip(zone="R3", content=clip_bytes(kind="pleural"))
    odd.superseded_by = clinic.clip(odd.exam, "R3")
    odd.save()
    import_module("lusweb.reading.migrations.0006_mark_what_was_signed").mark_retakes(apps, None)
    assert len(to_read(clinic, odd.exam)) == 2
