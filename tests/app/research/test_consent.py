"""Research uses only what was consented to."""

from importlib import import_module

import pytest
from django.apps import apps

from lusweb.clips.models import AnonymisedClip
from lusweb.exams.models import Clip
from lusweb.research.consent import usable_clips, withdraw_clips
from lusweb.research.exports import snapshots
from lusweb.research.models import BarredClip, Job, Snapshot
from lusweb.storage.files import store
from tests.app.research.test_exports import opened, signed, table
from tests.app.research.test_sprints import build, clips_of, overview, turn
from tests.media import NAME, clip_bytes, distinct, zipped

pytestmark = pytest.mark.admin


def withdraw_consent(clinic, clip):
    clinic.admin.call("patch", f"patients/{clip.exam.patient_id}/", {"research_consent": False})


def erase(clinic, clip):
    clinic.admin.call("post", f"patients/{clip.exam.patient_id}/erase/", {"name": NAME})


def bar(clinic, clip):
    withdraw_clips(Clip.objects.filter(pk=clip.pk), by=clinic.admin.user)


def withdraw_clip(clinic, clip):
    clinic.correct(clip.exam, withdraw_clips=[clip.pk])


def withdraw_exam(clinic, clip):
    ask_to_withdraw_exam(clinic, clip)
    clinic.amend(clip.exam, entered_in_error=True)


def ask_to_withdraw_exam(clinic, clip):
    clinic.correct(clip.exam, withdraw_exam=True)


def hold(clinic, clip):
    clinic.nurse.call("post", f"clips/{clip.pk}/report-identifier/")


def find_another_name_in_its_tags(clinic, clip):
    AnonymisedClip.objects.filter(clip=clip).update(tags_match=False)


FOR_GOOD = [withdraw_consent, erase, bar, withdraw_clip, withdraw_exam]


@pytest.fixture
def clips(clinic):
    both = clinic.clip(), clinic.clip()
    for clip in both:
        signed(clinic, clip, grade=1)
    return both


@pytest.mark.parametrize(
    "take_out", [*FOR_GOOD, ask_to_withdraw_exam, hold, find_another_name_in_its_tags]
)
def test_a_clip_leaves_sprints_exports_and_training_together(clinic, clips, take_out):
    (leaving, staying), export = clips, clinic.export()["snapshot"]["id"]
    sprint = build(clinic, "random", readers=["physician2"])
    take_out(clinic, leaving)

    assert [clip["id"] for clip in turn(clinic.physician2, sprint)["clips"]] == [str(staying.pk)]
    read = {"clip": leaving.pk, "outcome": "label", "grade": 1, "seconds": 1}
    clinic.physician2.call("post", f"sprints/{sprint['id']}/turn/", read, 409)
    found = overview(clinic)
    assert sum(found["partitions"].values()) == found["sprints"][0]["progress"]["clips"] == 1
    clinic.admin.call("post", f"sprints/{sprint['id']}/close/")
    assert clips_of(build(clinic, "random")) == {staying.pk}

    clinic.admin.call("get", f"snapshots/{export}/file/", expect=409)
    training = {"snapshot": export, "task": "view", "name": "m"}
    clinic.admin.call("post", f"services/{clinic.service.pk}/train/", training, 409)
    snapshots.purge_spoiled()
    assert (Snapshot.objects.get().file_name == "") == (take_out in FOR_GOOD)
    assert len(table(opened(clinic, clinic.export()), "clips.csv")) == 1


def test_the_dashboard_needs_no_consent(clinic, clips):
    withdraw_consent(clinic, clips[0])
    assert clinic.admin.call("get", "dashboard/")["agreement"]["unblind"]["answers"] == 2


@pytest.mark.parametrize("take_out", [withdraw_consent, erase])
def test_no_export_is_kept_that_a_patient_left_while_it_was_written(
    clinic, clips, take_out, monkeypatch
):
    write = snapshots.write_export

    def write_and_leave(*arguments):
        monkeypatch.setattr(snapshots, "write_export", write)
        sha256 = write(*arguments)
        take_out(clinic, clips[0])
        return sha256

    monkeypatch.setattr(snapshots, "write_export", write_and_leave)
    job = clinic.export()
    assert (job["snapshot"]["clip_count"], job["snapshot"]["blocked"]) == (1, "")
    assert len(list(store().walk("snapshots"))) == 1


def test_clips_imported_for_no_research_are_in_no_sprint(clinic):
    clinic.imported({"consent_basis": "none"}, archive=zipped({"patient_1.mp4": clip_bytes()}))
    assert "consenting" in build(clinic, "random", 400)["detail"]


def test_an_upgrade_bars_what_was_imported_for_no_research_under_a_consenting_patient(clinic):
    clinic.patient(identifier="12")
    for number, name in enumerate(("Allowed", "Barred")):
        archive = zipped({"patient_12.mp4": distinct(clip_bytes(), number)})
        clinic.imported({"name": name, "own_patients": True}, archive=archive)
    for job in Job.objects.filter(options__name="Barred"):  # as the last release left it
        Job.objects.filter(pk=job.pk).update(options=job.options | {"consent_basis": "none"})
    import_module("lusweb.research.migrations.0006_fill_consent_and_turns").bar_clips(apps, None)
    allowed, barred = Clip.objects.order_by("created_at")
    assert (usable_clips().get(), BarredClip.objects.get().clip) == (allowed, barred)
