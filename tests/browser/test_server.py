"""What only a real server shows: sockets, body limits, a real tus client, and a dying worker."""

import hashlib
import http.client
import io
import json
import os
import signal
import subprocess
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from tusclient.client import TusClient
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.browser.conftest import PHONE, Team
from tests.browser.server import PASSWORD, Client, Server, app_code, until
from tests.media import clip_bytes

pytestmark = pytest.mark.browser


def test_sockets_carry_progress_to_the_service_alone(team, server, browser):
    nurse, outsiders = Client(server, f"nurse-{team.number}", PASSWORD), Team(server, browser)
    exam = nurse.send_exam({})
    for role in ("nurse", "physician", "admin"):
        with team.client(role).socket(f"exams/{exam}/") as socket:
            assert socket.ping().wait(20)
        with pytest.raises(InvalidStatus, match="404"):
            outsiders.client(role).socket(f"exams/{exam}/")
    for origin in ("https://elsewhere.example", "http://127.0.0.1:1", None):
        with pytest.raises(InvalidStatus, match="403"):
            nurse.socket("updates/", origin=origin)

    with (
        nurse.socket(f"exams/{exam}/") as ours,
        outsiders.client("nurse").socket("updates/") as theirs,
    ):
        nurse.call(
            "post", f"exams/{exam}/clips/", data={"zone": "R1"}, files={"file": clip_bytes()}
        )
        news = [json.loads(ours.recv(60))]
        while news[-1]["revision"] < 3:
            news.append(json.loads(ours.recv(60)))
        assert {key for each in news for key in each} == {"exam", "revision", "stages"}
        assert {stage for each in news for stage in each["stages"].values()} & {
            "anonymising",
            "classifying",
        }
        with pytest.raises(TimeoutError):
            theirs.recv(0.5)
        cookies = nurse.cookies.copy()
        nurse.post(f"{server.url}/logout/")
        with pytest.raises(ConnectionClosed):
            list(iter(lambda: ours.recv(20), None))
    nurse.cookies = cookies
    with pytest.raises(InvalidStatus, match="404"):
        nurse.socket("updates/")


def test_removing_a_user_closes_their_socket(team, server):
    nurse, admin = team.client("nurse"), Client(server, f"admin-{team.number}", PASSWORD)
    member = server.django(
        f"print(Membership.objects.get(user__username='nurse-{team.number}').pk)"
    )
    with nurse.socket("updates/") as socket:
        admin.post(f"{server.url}/people/{member.strip()}/", {"act": "remove"})
        with pytest.raises(ConnectionClosed):
            socket.recv(20)


@pytest.mark.parametrize(("path", "status"), [("patients/", 413), ("exams/any/clips/", 401)])
def test_a_large_body_is_refused_before_it_is_sent(server, path, status):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=20)
    connection.request("POST", f"/api/{path}", headers={"Content-Length": str(2**21)})
    assert connection.getresponse().status == status


@pytest.mark.nurse
def test_a_real_tus_client_uploads_and_resumes(team):
    nurse, content = team.client("nurse"), clip_bytes()
    exam = nurse.send_exam({})
    client = TusClient(
        f"{nurse.url}/api/uploads/",
        nurse.credentials,
    )
    options = {
        "chunk_size": 10_000,
        "upload_checksum": True,
        "metadata": {"exam": exam, "zone": "L2"},
    }
    first = client.uploader(file_stream=io.BytesIO(content), **options)
    first.upload(stop_at=20_000)
    second = client.uploader(file_stream=io.BytesIO(content), url=first.url, **options)
    assert second.offset == 20_000 < len(content)
    second.upload()
    (clip,) = nurse.analysed(exam, 1)
    assert (clip["state"], clip["sha256"]) == ("done", hashlib.sha256(content).hexdigest())


@pytest.mark.nurse
def test_a_cut_patch_keeps_what_came_and_a_chunked_one_finishes_it(team, server):
    nurse, content = team.client("nurse"), clip_bytes() + bytes(2**21)
    exam = nurse.send_exam({})
    uploader = TusClient(f"{nurse.url}/api/uploads/", nurse.credentials).uploader(
        file_stream=io.BytesIO(content), metadata={"exam": exam, "zone": "L2"}
    )
    url = uploader.create_url()
    tus = {"Tus-Resumable": "1.0.0", "Content-Type": "application/offset+octet-stream"}

    def cut_off(offset, **more):
        headers = {"Upload-Offset": str(offset), "Content-Length": "20000", **more}
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=20)
        connection.request(
            "PATCH", urlsplit(url).path, content[offset:][:9000], tus | nurse.credentials | headers
        )
        nurse.head(url, headers=tus)  # by when the server has read it
        connection.close()

    cut_off(0)
    until(lambda: nurse.head(url, headers=tus).headers["Upload-Offset"] == "9000")
    cut_off(9000, **{"Upload-Checksum": "md5 1B2M2Y8AsgTpgAmY7PhCfg=="})  # This cannot be checked.
    chunks = (content[start:][:65536] for start in range(9000, len(content), 65536))
    assert nurse.patch(url, chunks, headers=tus | {"Upload-Offset": "9000"}).status_code == 204
    assert nurse.analysed(exam, 1)[0]["sha256"] == hashlib.sha256(content).hexdigest()


def test_a_worker_killed_mid_clip_is_restarted_and_the_clip_is_done_once(team, server):
    nurse = team.client("nurse")
    exam = nurse.send_exam({})
    children = subprocess.check_output(
        ["pgrep", "-P", str(server.process.pid), "-f", "worker --device"]
    )
    with nurse.socket(f"exams/{exam}/") as socket:
        nurse.call(
            "post", f"exams/{exam}/clips/", data={"zone": "R1"}, files={"file": clip_bytes()}
        )
        until(lambda: json.loads(socket.recv(60))["stages"])
        os.killpg(int(children), signal.SIGKILL)
    (clip,) = nurse.analysed(exam, 1)
    assert clip["state"] == "done" and "clip worker stopped" in server.log.read_text()
    code = f"print([(r.attempt, r.predictions.exists()) for r in Run.objects.filter(clip='{clip['id']}')])"
    assert server.django(code) == "[(2, True)]\n"


def test_the_first_admin_enrols_an_authenticator_and_a_signed_out_page_is_covered(
    browser, tmp_path, check_accessibility
):
    server = Server(tmp_path).start()
    try:
        page = browser.new_page(viewport=PHONE["viewport"])
        page.goto(server.lusweb("sign-in-link").stdout.strip())
        for name, value in {
            "service": "Care",
            "name": "First Admin",
            "username": "first",
            "password1": PASSWORD,
            "password2": PASSWORD,
        }.items():
            page.fill(f"[name={name}]", value)
        page.get_by_role("button", name="Create").click()
        page.get_by_label("Code that").fill(app_code(page.locator("#secret").inner_text()))
        check_accessibility(page)
        page.get_by_role("button", name="Finish").click()
        expect(page.locator(".codes li")).to_have_count(10)
        page.goto(f"{server.url}/account/")
        check_accessibility(page)

        assert "/join/" in server.lusweb("sign-in-link", "first").stdout
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect(cover := page.get_by_role("dialog", name="Signed out")).to_be_visible()
        page.keyboard.press("Escape")
        expect(cover).to_be_visible()
        modes = {path.stat().st_mode & 0o077 for path in (server.data, *server.data.rglob("*"))}
        assert modes == {0}
    finally:
        server.kill()


def test_a_folder_that_is_missing_at_the_next_start_is_not_made_anew(tmp_path):
    server = Server(tmp_path).start()
    server.kill()
    server.data.rename(tmp_path / "unmounted")
    server.data.mkdir()  # as a mount point is left
    with pytest.raises(AssertionError, match="There is no install"):
        server.start()
    assert not any(server.data.iterdir())
    assert "new, empty install" in server.lusweb("migrate", f"--data={server.data}").stderr
    server.start().kill()
