import io
import json

import pytest
from django.db import connection
from prometheus_client.parser import text_string_to_metric_families

from lusweb.storage import files
from lusweb.storage.statistics import refresh_statistics
from lusweb.upkeep import backup, doctor
from lusweb.upkeep.restore import restore
from lusweb.web.errors import Refused


def findings(check):
    return [
        each.detail
        for each in doctor.examine(with_files=True)
        if each.check == check and each.level != "ok"
    ]


def test_the_doctor_finds_changed_missing_and_stray_files(clinic):
    clip = clinic.clip()
    assert findings("files") == []
    folder = clip.runs.get().folder
    files.store().write(f"{folder}/clip.mp4", io.BytesIO(b"rot"))
    files.store().write("runs/stray", io.BytesIO(b"stray"))
    files.store(files.ORIGINALS).remove(clip.original_name)
    assert findings("files") == [
        f"originals/{clip.original_name} is missing.",
        f"files/{folder}/clip.mp4 does not match its checksum.",
        "files/runs/stray belongs to no record.",
    ]


def test_the_doctor_finds_a_mail_password_in_clear_and_a_mistyped_variable(settings, monkeypatch):
    settings.EMAIL_HOST, settings.EMAIL_HOST_PASSWORD = "127.0.0.1", "secret"
    settings.EMAIL_USE_TLS = False
    assert [level for level, _ in doctor._mail()] == ["problem"]
    monkeypatch.setenv("LUSWEB_TIMEZONE", "Europe/Rome")
    assert [detail for _, detail in doctor._settings() if "no setting" in detail] == [
        "LUSWEB_TIMEZONE is no setting. Is it meant to be LUSWEB_TIME_ZONE?"
    ]


def test_a_backup_starts_a_new_moment_if_a_file_goes_while_it_runs(clinic, tmp_path, monkeypatch):
    clip, real = clinic.clip(), backup.ThreadPoolExecutor

    def after_an_erasure(threads):
        monkeypatch.setattr(backup, "ThreadPoolExecutor", real)
        clinic.admin.call(
            "post", f"patients/{clip.exam.patient_id}/erase/", {"name": clip.exam.patient.name}
        )
        files.store(files.ORIGINALS).remove(clip.original_name)
        return real(threads)

    monkeypatch.setattr(backup, "ThreadPoolExecutor", after_an_erasure)
    manifest = backup.back_up(tmp_path)
    assert (manifest["files"], manifest["damaged"]) == (0, []) and not list(tmp_path.rglob("*.mp4"))


def test_a_backup_names_what_the_install_has_lost_and_overwrites_nothing(clinic, tmp_path):
    clip = clinic.clip()
    files.store(files.ORIGINALS).remove(clip.original_name)
    assert backup.back_up(tmp_path)["damaged"] == [f"originals/{clip.original_name}"]
    with pytest.raises(Refused, match="not empty"):
        backup.back_up(tmp_path)
    with pytest.raises(Refused, match="has users"):
        restore(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("rows.jsonl.gz", "", "missing or changed"),
        ("SHA256SUMS", "", "cut short"),
        ("manifest.json", "", "not a finished backup"),
        ("manifest.json", "{}", "not a finished backup"),
        ("manifest.json", "[]", "not a finished backup"),
        ("manifest.json", "{", "not a finished backup"),
        (
            "manifest.json",
            json.dumps({"format": 1, "release": "9", "migrations": [["exams", "9"]]}),
            "later",
        ),
    ],
)
def test_a_backup_that_is_not_whole_is_refused(db, tmp_path, name, content, message):
    backup.back_up(tmp_path)
    (tmp_path / name).write_text(content)
    with pytest.raises(Refused, match=message):
        restore(tmp_path)


def test_metrics_need_their_token_and_count_what_waits(clinic, client, settings):
    clinic.upload(clinic.exam())
    assert client.get("/metrics").status_code == 404
    settings.METRICS_TOKEN = "secret"
    assert client.get("/metrics", headers={"Authorization": "Bearer guess"}).status_code == 401
    text = client.get("/metrics", headers={"Authorization": "Bearer secret"}).text
    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert values["lusweb_clips_pending", "clips"] == values["lusweb_exams_waiting",] == 1
    assert values["lusweb_request_seconds_count", "api-exam-clips", "201"] >= 1


def test_open_connections_learn_of_new_statistics(transactional_db):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL does this by itself")

    def schema_version():
        return connection.cursor().execute("PRAGMA schema_version").fetchone()[0]

    refresh_statistics()  # The first makes the statistics' own table.
    before = schema_version()
    refresh_statistics()
    assert schema_version() > before
