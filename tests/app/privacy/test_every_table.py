"""A table that leads to a patient fails these tests until hand-over, erasure and backup cover it."""

import json

import pytest
from django.apps import apps
from django.db import models
from django.utils import timezone

from lusweb.exams.models import Patient
from lusweb.hospital.kinds import NAMES
from lusweb.hospital.models import Link, Study
from lusweb.upkeep.rows import LEFT_OUT
from tests.app.privacy.test_patient_rights import clip, erase, handed_over  # noqa: F401

pytestmark = pytest.mark.admin

# The file that each is in, and the keys that lead to it there.
HANDED_OVER = {
    "Exam": ("exam.json", "exam"),
    "Correction": ("exam.json", "exam", "corrections"),
    "Clip": ("exam.json", "clips"),
    "AnonymisedClip": ("exam.json", "clips", 0, "facts"),
    "Prediction": ("exam.json", "clips", 0, "prediction"),
    "Answer": ("exam.json", "answers"),
    "Report": ("exam.json", "reports"),
    "Addendum": ("exam.json", "reports", 0, "addenda"),
    "Notice": ("exam.json", "notices"),
    "Message": ("exam.json", "conversation"),
    "Summary": ("care.json", "summaries"),
    "ScanOrder": ("care.json", "orders"),
    "Discharge": ("care.json", "discharges"),
    "Study": ("hospital.json", "waiting_in_inbox"),
    "Instance": ("hospital.json", "waiting_in_inbox", 0, "files"),
    "Delivery": ("hospital.json", "deliveries"),
}
NOT_HANDED_OVER = {
    "It is unsigned, or has not arrived": "Draft Upload UploadPart",
    "It is printed in the report's PDF": "KeyFrame",
    "It is about a reader or a worker": "Run Blinding Unblinding UnseenAddendum",
    "It says nothing of the patient": "Alert AlertDelivery",
    "It is research's bookkeeping": "BarredClip SnapshotClip SprintClip SprintRead Reservation",
}
OUTLIVES_ERASURE = {
    "SnapshotClip"
}  # It names the blank row, so that its export is known as spoiled.


def keys_of(model):
    return [field for field in model._meta.concrete_fields if field.is_relation]


def leading_to_a_patient():
    found = {Patient}
    while more := {
        model
        for model in set(apps.get_models()) - found
        if any(key.related_model in found for key in keys_of(model))
    }:
        found |= more
    return found - {Patient}


def test_each_is_listed_and_backed_up():
    tables = leading_to_a_patient()
    listed = [*HANDED_OVER, *" ".join(NOT_HANDED_OVER.values()).split()]
    assert sorted(model.__name__ for model in tables) == sorted(listed)
    assert [model for model in tables if model._meta.label_lower.startswith(LEFT_OUT)] == []


def test_each_is_handed_over_and_erased(clinic, clip):  # noqa: F811
    patient, tables = clip.exam.patient, leading_to_a_patient()
    clinic.export()
    clinic.begin_addendum(clip.exam)
    study = Study.objects.create(
        service=clinic.service, order=patient.scanorders.first(), scanned_at=timezone.now()
    )
    study.instances.create(file_name=f"inbox/{study.pk}", frames=1, taken_at=timezone.now())
    clip.exam.alerts.create(kind="urgent", since=timezone.now())
    link = Link.objects.create(service=clinic.service, kind=next(iter(NAMES)))
    link.deliveries.create(report=clip.exam.reports.get())
    files = handed_over(clinic, patient)
    for name, (file, *keys) in HANDED_OVER.items():
        found = json.loads(files[file])
        for key in keys:
            found = found[key]
        assert found, name

    # The patient's row stays. A table with no row here must be one that goes with another's rows.
    for model in tables:
        parents = {key.related_model for key in keys_of(model) if is_cascade(key)}
        assert model.objects.exists() or parents & tables, f"Give the patient a {model.__name__}"
    erase(clinic, patient)
    assert {model.__name__ for model in tables if model.objects.exists()} == OUTLIVES_ERASURE


def is_cascade(key):
    return key.remote_field.on_delete is models.CASCADE and not key.null
