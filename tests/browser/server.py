"""A real `lusweb serve`, with its workers and sweeper, and people to use it."""

import os
import shutil
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import requests

from tests.media import NAME

ROOT = Path(__file__).parents[2]
PASSWORD = "seven wet lanterns"
CAST = f"""
from django.contrib.auth.hashers import make_password
from lusweb.accounts.models import Membership, Service, User
password = make_password({PASSWORD!r})
for number in range(30):
    service = Service.objects.create(name="Care", blind_percent=0, on_call_number="555 0100")
    for name in ("nurse", "nurse2", "physician", "physician2", "admin"):
        user = User.objects.create(username=f"{{name}}-{{number}}", name=name.title(), password=password)
        Membership.objects.create(user=user, service=service, role=name.rstrip("2"))
"""


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return result


def launch_chromium(playwright):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(executable_path=path, args=quiet)


class Server:
    def __init__(self, folder, command="serve"):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url, self.data, self.log = (
            f"http://127.0.0.1:{self.port}",
            folder / "data",
            folder / "log",
        )
        self._command = [
            sys.executable,
            "-m",
            "lusweb",
            command,
            f"--data={self.data}",
            f"--port={self.port}",
        ]
        self._environment = {
            k: v for k, v in os.environ.items() if not k.startswith(("LUSWEB_", "DJANGO_"))
        }
        self._environment |= {"LUSWEB_LEASE_S": "8", "PYTHONUNBUFFERED": "1"}

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self._command, env=self._environment, stdout=log, stderr=log
            )
        until(self._is_up)
        return self

    def _is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/healthz", timeout=20).ok

    def kill(self):
        """As a power cut would, with no chance to tidy up."""
        self.process.kill()
        self.process.wait()
        until(lambda: socket.socket().connect_ex(("127.0.0.1", self.port)))

    def django(self, code):
        command = [sys.executable, ROOT / "manage.py", "shell", "-v0", "-c", code]
        return subprocess.check_output(
            command, env=self._environment | {"LUSWEB_DATA": str(self.data)}, text=True
        )


class Client(requests.Session):
    """Uses the API as a script would."""

    def __init__(self, server, username, password=PASSWORD):
        super().__init__()
        self.url = server.url
        token = self.get(f"{self.url}/login/").cookies["csrftoken"]
        form = {"login": username, "password": password, "csrfmiddlewaretoken": token}
        assert self.post(f"{self.url}/login/", form, allow_redirects=False).status_code == 302
        self.headers["X-CSRFToken"] = self.cookies["csrftoken"]

    @property
    def cookie_header(self):
        return {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}

    def call(self, method, path, json=None, **options):
        response = self.request(method, f"{self.url}/api/{path}", json=json, **options)
        assert response.ok, response.text
        return response.json() if response.content else None

    def add_patient(self, name=NAME):
        fields = {
            "name": name,
            "birth_date": "1941-03-09",
            "research_consent": True,
            "not_a_duplicate": True,
        }
        return self.call("post", "patients/", fields)["id"]

    def send_exam(self, clips, patient=None, **details):
        exam = str(uuid.uuid4())
        self.call("put", f"exams/{exam}/", {"patient": patient or self.add_patient(), **details})
        for zone, content in clips.items():
            self.call("post", f"exams/{exam}/clips/", data={"zone": zone}, files={"file": content})
        self.analysed(exam, len(clips))
        return exam

    def analysed(self, exam, count):
        def clips():
            return self.call("get", f"exams/{exam}/")["clips"]

        until(lambda: sum(clip["state"] in ("done", "failed") for clip in clips()) >= count, 180)
        return clips()
