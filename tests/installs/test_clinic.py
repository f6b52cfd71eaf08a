"""The clinic's set-up, as far as it can be run with no container engine."""

import gzip
import json
import re

import pytest
import requests
from websockets.sync.client import connect

from tests.browser.server import CAST, ROOT, Client, Server, until
from tests.installs.stack import Stack, compose_services, missing_programs
from tests.media import clip_bytes
from tests.stored.test_earlier_releases import unpack

pytestmark = pytest.mark.skipif(
    bool(missing_programs()), reason=f"Not installed: {missing_programs()}"
)


def test_no_service_is_root_unwatched_or_open_and_no_secret_has_a_default(tmp_path):
    for name, service in compose_services(tmp_path).items():
        assert service["user"] not in ("0", "root") and service["cap_drop"] == ["ALL"]
        assert "test" in service["healthcheck"] or name == "migrate"
        assert {port["host_ip"] for port in service.get("ports", ())} == (
            {"127.0.0.1"} if name in ("proxy", "listener") else set()
        )
    text = (ROOT / "docker-compose.yml").read_text()
    with_defaults = set(re.findall(r"\$\{(\w+)(?:\}|:?-)", text))
    assert with_defaults == {"LUSWEB_BIND", "LUSWEB_IMAGE", "LUSWEB_DICOM_PORT"}
    assert (tmp_path / ".env").stat().st_mode & 0o077 == 0


def whole(backup):
    files = [
        line for line in (backup / "SHA256SUMS").read_text().splitlines() if "rows" not in line
    ]
    return files, gzip.decompress((backup / "rows.jsonl.gz").read_bytes()).splitlines()


def test_an_embedded_install_moves_in_whole_and_two_of_everything_share_the_work(tmp_path):
    unpack("0.2.0", tmp_path)
    with Stack() as stack:
        stack.start_services()
        embedded = Server(tmp_path / "new")
        for install, *command in (
            (stack, "migrate"),
            (stack, "restore", tmp_path / "backup"),
            (stack, "backup", tmp_path / "clinic"),
            (embedded, "restore", tmp_path / "clinic"),
            (embedded, "backup", tmp_path / "embedded"),
        ):
            assert (done := install.lusweb(*command)).returncode == 0, done.stderr
        files, rows = whole(tmp_path / "clinic")
        assert (files, rows) == whole(tmp_path / "embedded")
        assert files and set(files) <= set(whole(tmp_path / "backup")[0])
        assert (stack.folder / "s3/filerldb2").is_dir()  # on the volume, with the files

        stack.start_lusweb().django(CAST)
        nurse = Client(stack, "nurse-0")
        exam, webs = (
            nurse.send_exam({}),
            [f"127.0.0.1:{stack.ports[name]}" for name in ("web", "web-2")],
        )
        sockets = [
            connect(
                f"ws://{web}/ws/exams/{exam}/", additional_headers=nurse.credentials, proxy=None
            )
            for web in webs
        ]
        sockets.append(nurse.socket(f"exams/{exam}/"))
        for _ in range(6):
            nurse.call(
                "post", f"exams/{exam}/clips/", data={"zone": "R1"}, files={"file": clip_bytes()}
            )
        for socket in sockets:
            with socket:
                until(
                    lambda socket=socket: len(json.loads(socket.recv(60))["stages"]) == 2, pause_s=0
                )
        clips = nurse.analysed(exam, 6)
        video = nurse.get(f"{stack.url}/api/clips/{clips[0]['id']}/video/")
        assert (
            video.content[4:8] == b"ftyp"
            and "max-age" in video.headers["Strict-Transport-Security"]
        )
        assert "Secure" in nurse.get(f"{stack.url}/login/").headers["Set-Cookie"]

        assert (
            requests.get(f"{stack.environment['LUSWEB_S3_URL']}/lusweb/", timeout=20).status_code
            == 403
        )
        token = {"Authorization": f"Bearer {stack.environment['LUSWEB_METRICS_TOKEN']}"}
        assert (
            'lusweb_alive{part="sweeper"} 1'
            in requests.get(f"http://{webs[0]}/metrics", headers=token, timeout=20).text
        )
        assert (doctor := stack.lusweb("doctor")).returncode == 0, doctor.stdout
        assert (
            '"route": "api-video"' in stack.log.read_text()
            and "Marbury" not in stack.log.read_text()
        )
