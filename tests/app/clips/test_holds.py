import io

import numpy as np
from django.core.files.storage import default_storage
from PIL import Image

from inference.anonymise.plan import COVER_COLOUR
from lusweb.audit.models import Event
from lusweb.exams.models import Clip
from lusweb.research.exports.snapshots import purge_spoiled
from lusweb.research.models import Snapshot
from tests.clinic import work_off
from tests.media import clip_bytes, read_all
from tests.pdfs import pictures_in, poppler, text_of


def confirm(clinic, clip, run, expect=None):
    clinic.admin.call("post", f"clips/{clip.pk}/confirm/", {"run": run.pk}, expect)


def test_a_held_clip_is_readable_but_not_exported_until_confirmed(clinic):
    clip = clinic.clip(content=clip_bytes(intrusion="brief_label"))
    assert clip.hold and clinic.nurse.download(f"clips/{clip.pk}/video/")
    assert list(clinic.physician.get("/held/").context["held"]) == [clip]
    assert "No clip can be exported" in clinic.export()["failure"]
    confirm(clinic, clip, clip.runs.get())
    assert clinic.export()["snapshot"]["clip_count"] == 1


def test_looking_at_an_original_is_audited(clinic):
    clip = clinic.clip()
    picture = Image.open(
        io.BytesIO(clinic.admin.call("get", f"clips/{clip.pk}/original/14/").content)
    )
    assert np.asarray(picture)[:30].max() > 150
    assert Event.objects.get(action="original.viewed").actor == "admin"
    clinic.admin.call("get", f"clips/{clip.pk}/original/15/", expect=404)


def test_a_name_reported_late_is_removed_everywhere(
    clinic, tmp_path, django_capture_on_commit_callbacks
):
    clip = clinic.clip()
    first = clip.runs.get()
    clinic.answer(clip, grade=0)
    report, snapshot = clinic.sign(clip.exam), clinic.export()["snapshot"]

    def pictures_in_pdf():
        return clinic.nurse.download(f"reports/{report['id']}/pdf/").count(b"DCTDecode")

    assert pictures_in_pdf() == 1
    clinic.nurse.call("post", f"clips/{clip.pk}/report-identifier/")
    clinic.admin.call("get", f"snapshots/{snapshot['id']}/file/", expect=409)
    assert pictures_in_pdf() == 0
    confirm(clinic, clip, first)  # A false alarm costs nothing.
    assert pictures_in_pdf() == 1 and clinic.admin.download(f"snapshots/{snapshot['id']}/file/")

    with django_capture_on_commit_callbacks(execute=True):
        clinic.physician.call("put", f"clips/{clip.pk}/repair/", {"boxes": [[280, 200, 360, 240]]})
    confirm(clinic, clip, first, 409)
    work_off()
    assert Clip.objects.get().hold
    confirm(clinic, clip, clip.runs.get(is_current=True))
    (tmp_path / "a").write_bytes(clinic.nurse.download(f"clips/{clip.pk}/video/"))
    assert np.abs(read_all(tmp_path / "a")[9].pixels[220, 320].astype(int) - COVER_COLOUR).max() < 8
    assert list(default_storage.walk(f"runs/{first.pk}")) == []
    assert pictures_in_pdf() == 1 and clinic.nurse.call("get", f"reports/{report['id']}/") == report

    name = Snapshot.objects.get().file_name
    clinic.admin.call("get", f"snapshots/{snapshot['id']}/file/", expect=409)
    purge_spoiled()
    work_off()
    assert not default_storage.exists(name)
    assert {"clip.reported", "clip.repaired", "export.deleted"} <= set(
        Event.objects.values_list("action", flat=True)
    )


def test_a_key_frame_comes_only_from_the_confirmed_picture(clinic, tmp_path):
    clip = clinic.clip()
    clinic.answer(clip, grade=0)
    clinic.nurse.call("post", f"clips/{clip.pk}/report-identifier/")
    clinic.physician.call("put", f"clips/{clip.pk}/repair/", {"boxes": [[240, 160, 400, 280]]})
    path = f"reports/{clinic.sign(clip.exam)['id']}/pdf/"
    work_off()
    assert pictures_in(clinic.nurse.download(path)) == 0
    confirm(clinic, clip, clip.runs.get(is_current=True))
    poppler("pdfimages", "-j", "-", tmp_path / "key", pdf=clinic.nurse.download(path))
    pixels = np.asarray(Image.open(tmp_path / "key-000.jpg")).astype(int)
    assert (np.abs(pixels - COVER_COLOUR).max(2) < 8).mean() > 0.05


def test_the_workers_own_hold_withholds_the_key_frame_too(clinic):
    clip = clinic.clip(content=clip_bytes(intrusion="brief_label"))
    clinic.answer(clip, grade=0)
    path = f"reports/{clinic.sign(clip.exam)['id']}/pdf/"
    assert pictures_in(pdf := clinic.nurse.download(path)) == 0 and "Withheld" in text_of(pdf)
    confirm(clinic, clip, clip.runs.get())
    assert pictures_in(clinic.nurse.download(path)) == 1


def test_a_service_can_keep_the_surround(clinic, tmp_path):
    def lit_outside_the_beam():
        (tmp_path / "a").write_bytes(clinic.nurse.download(f"clips/{clinic.clip().pk}/video/"))
        return (read_all(tmp_path / "a")[0].pixels[:, 560:].max(2) > 40).sum()

    assert lit_outside_the_beam() == 0
    clinic.admin.post(
        "/service/", {"name": "Care", "blind_percent": 0, "keep_surround": "on"}, format="multipart"
    )
    assert lit_outside_the_beam() > 20
