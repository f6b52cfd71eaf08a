import asyncio
import base64
import hashlib
import io
import uuid
from datetime import timedelta

import pytest
from django.core.files.storage import storages
from django.utils import timezone

from lusweb.accounts import body_limit
from lusweb.clips import uploads
from lusweb.clips.models import Upload
from lusweb.exams.models import Clip
from lusweb.storage.files import dispose_of_due
from lusweb.web.errors import Conflict

pytestmark = pytest.mark.nurse
TUS, DATA = {"Tus-Resumable": "1.0.0"}, bytes(range(200))


def b64(value):
    return base64.b64encode(value if isinstance(value, bytes) else str(value).encode()).decode()


@pytest.fixture
def create(clinic):
    given = {
        "exam": clinic.exam().pk,
        "zone": "R1",
        "clip": uuid.uuid4(),
        "filename": "Marbury.mp4",
    }

    def post(length=200, **metadata):
        pairs = ",".join(f"{key} {b64(value)}" for key, value in (given | metadata).items())
        return clinic.nurse.post(
            "/api/uploads/", headers=TUS | {"Upload-Length": str(length), "Upload-Metadata": pairs}
        )

    return post


def patch(person, url, offset, body, summed=None):
    checksum = f"sha256 {b64(hashlib.sha256(summed or body).digest())}"
    headers = TUS | {"Upload-Offset": str(offset), "Upload-Checksum": checksum}
    return person.patch(url, body, content_type="application/offset+octet-stream", headers=headers)


def parts():
    return [name for name, _ in storages["originals"].walk("parts")]


def stored():
    with storages["originals"].open(Clip.objects.get().original_name) as file:
        return file.read()


def test_only_checked_bytes_at_the_right_offset_count(clinic, create):
    nurse, url = clinic.nurse, create()["Location"]
    assert patch(nurse, url, 0, DATA[:80])["Upload-Offset"] == "80"
    assert patch(nurse, url, 0, DATA[:80]).status_code == 409
    assert patch(nurse, url, 80, bytes(50), summed=DATA[80:130]).status_code == 460
    assert patch(nurse, url, 80, DATA).status_code == 400
    assert nurse.head(url, headers=TUS)["Upload-Offset"] == create()["Upload-Offset"] == "80"
    assert not Clip.objects.exists()
    assert patch(nurse, url, 80, DATA[80:]).status_code == 204
    dispose_of_due()
    assert stored() == DATA and parts() == []


def test_sending_a_finished_clip_again_makes_no_second(clinic, create):
    patch(clinic.nurse, create()["Location"], 0, DATA)
    assert create()["Upload-Offset"] == "200"
    Upload.objects.all().delete()
    assert create()["Upload-Offset"] == "200"
    assert Clip.objects.get().runs.count() == 1 and stored() == DATA
    assert create(length=7).status_code == 409


def test_a_crash_after_the_last_byte_is_made_good_before_it_is_confirmed(
    clinic, create, monkeypatch
):
    url = create()["Location"]
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(uploads, "add_clip", lambda **fields: 1 / 0)
        patch(clinic.nurse, url, 0, DATA)
    assert clinic.nurse.head(url, headers=TUS)["Upload-Offset"] == "0"
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(uploads, "_drop_parts", lambda *given, **fields: 1 / 0)
        patch(clinic.nurse, url, 0, DATA)
    assert clinic.nurse.head(url, headers=TUS)["Upload-Offset"] == "200"
    assert stored() == DATA


def test_a_part_sent_twice_at_once_is_kept_once(clinic, create):
    url, slow = create()["Location"], Upload.objects.get()
    patch(clinic.nurse, url, 0, DATA[:80])
    with pytest.raises(Conflict):
        uploads.append(slow, 0, io.BytesIO(DATA[:50]), None)
    assert len(parts()) == 1


def test_an_empty_file_becomes_a_clip_that_fails_visibly(clinic, create):
    assert create(length=0)["Upload-Offset"] == "0" and stored() == b""


def test_a_part_that_has_gone_is_asked_for_again(clinic, create):
    url = create()["Location"]
    patch(clinic.nurse, url, 0, DATA[:80])
    storages["originals"].remove(*parts())
    assert patch(clinic.nurse, url, 80, DATA[80:]).status_code == 409
    assert create()["Upload-Offset"] == "0"


def test_an_upload_is_its_own_users_and_expires(clinic, create):
    url = create()["Location"]
    assert patch(clinic.nurse2, url, 0, DATA).status_code == 404
    patch(clinic.nurse, url, 0, DATA[:9])
    Upload.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert clinic.nurse.head(url, headers=TUS).status_code == 404
    uploads.expire_uploads()
    dispose_of_due()
    assert parts() == [] and create()["Upload-Offset"] == "0"


def test_bad_beginnings_are_refused(clinic, create):
    assert create(length=2**30 + 1).status_code == 413
    assert create(length=-1).status_code == 400
    assert "not in the 8-zone protocol" in create(zone="R6").json()["detail"]
    assert clinic.nurse.post("/api/uploads/").status_code == 412
    assert "checksum" in clinic.nurse.options("/api/uploads/")["Tus-Extension"]


def test_head_repeats_the_metadata_but_for_what_may_name_the_patient(clinic, create):
    answer = clinic.nurse.head(create()["Location"], headers=TUS)
    upload = Upload.objects.get()
    assert (
        answer["Upload-Metadata"]
        == f"exam {b64(upload.exam_id)},zone {b64('R1')},clip {b64(upload.pk)}"
    )


def test_a_client_that_can_only_post_names_the_method_that_it_means(clinic, create):
    def post(method, body=b""):
        headers = TUS | {"Upload-Offset": "0", "X-HTTP-Method-Override": method}
        return clinic.nurse.post(
            url, body, content_type="application/offset+octet-stream", headers=headers
        )

    url = create()["Location"]
    assert post("PATCH", DATA[:80]).status_code == 204
    assert post("HEAD")["Upload-Offset"] == "80"
    assert post("dispatch").status_code == 405
    assert post("DELETE").status_code == 204 and not Upload.objects.exists()


@pytest.mark.parametrize(("is_signed_in", "status"), [(False, 401), (True, 413)])
def test_a_chunked_body_is_stopped_once_it_passes_its_limit(monkeypatch, is_signed_in, status):
    monkeypatch.setattr(body_limit, "user_of_connection", lambda scope: is_signed_in)
    monkeypatch.setattr(body_limit, "LARGE_BYTES", 2**24)
    scope = {"path": "/api/uploads/any/", "headers": [(b"transfer-encoding", b"chunked")]}
    taken, answers = [], []

    async def endless():
        return {"type": "http.request", "body": bytes(2**20), "more_body": True}

    async def spool(scope, receive, send):
        while (message := await receive())["type"] != "http.disconnect" and len(taken) < 99:
            taken.append(len(message["body"]))

    async def send(message):
        answers.append(message.get("status"))

    asyncio.run(body_limit.BodyLimit(spool)(scope, endless, send))
    assert answers[0] == status and sum(taken) <= (2**24 + 2**23 if is_signed_in else 2**20)
