"""A real `lusweb serve`, with its workers and sweeper, and people to use it."""

import base64
import hmac
import itertools
import os
import shutil
import socket
import ssl
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import requests
from websockets.sync.client import connect

from tests.media import NAME

ROOT = Path(__file__).parents[2]
PORTS = itertools.count(10_000 + os.getpid() % 100 * 200)
PASSWORD = "seven wet lanterns"
CODE = "12345678"  # Everybody has many of this recovery code, and their user name as an API token.
CAST = f"""
from datetime import timedelta
from hashlib import sha256
from django.contrib.auth.hashers import make_password
from django.utils import timezone
from lusweb.accounts.models import Membership
from lusweb.accounts.models import Service
from lusweb.accounts.models import User
password, later = make_password({PASSWORD!r}), timezone.now() + timedelta(days=1)
for number in range(90):
    service = Service.objects.create(name="Care", blind_percent=0, on_call_number="555 0100")
    for name in ("nurse", "nurse2", "physician", "physician2", "admin"):
        user = User.objects.create(username=f"{{name}}-{{number}}", name=name.title(), password=password)
        Membership.objects.create(user=user, service=service, role=name.rstrip("2"))
        user.authenticator_set.create(type="totp", data={{"secret": "A" * 32}})
        user.authenticator_set.create(type="recovery_codes", data={{"migrated_codes": [{CODE!r}] * 50}})
        user.tokens.create(digest=sha256(user.username.encode()).hexdigest(), expires_at=later)
"""


def until(condition, seconds=240, pause_s=0.1):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause_s)
    return result


def free_port():
    """Below the range that outgoing connections use, so that it is still free after a restart."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := next(PORTS))):
            return port


def plain_environment():
    return {k: v for k, v in os.environ.items() if not k.startswith(("LUSWEB_", "DJANGO_"))}


def app_code(secret, steps_ahead=0):
    """RFC 6238, as any authenticator app works it out."""
    step = int(time.time() // 30) + steps_ahead
    digest = hmac.digest(base64.b32decode(secret), step.to_bytes(8), "sha1")
    return f"{(int.from_bytes(digest[digest[-1] % 16 :][:4]) & 0x7FFFFFFF) % 10**6:06}"


def sign_in(page, username):
    page.get_by_label("User name").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_label("Code").fill(CODE)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def launch_chromium(playwright):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(executable_path=path, args=quiet)


class Install:
    verify = True  # or the file of its certificate authority

    def django(self, code):
        command = [sys.executable, ROOT / "manage.py", "shell", "-v0", "-c", code]
        return subprocess.check_output(command, env=self.environment, text=True)

    def lusweb(self, *arguments):
        command = [sys.executable, "-m", "lusweb", *arguments]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)


class Server(Install):
    def __init__(self, folder, command="serve", python=sys.executable):
        self.port = free_port()
        self.url, self.data, self.log = (
            f"http://127.0.0.1:{self.port}",
            folder / "data",
            folder / "log",
        )
        self._command = [
            python,
            "-m",
            "lusweb",
            command,
            f"--data={self.data}",
            f"--port={self.port}",
        ]
        self.environment = plain_environment() | {"LUSWEB_LEASE_S": "8", "PYTHONUNBUFFERED": "1"}
        self.environment |= {"LUSWEB_DATA": str(self.data), "XDG_STATE_HOME": str(folder / "state")}

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self._command, env=self.environment, stdout=log, stderr=log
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


class Client(requests.Session):
    """Uses the API as a script would: with a token or, given a password, with a login."""

    def __init__(self, server, username, password=None):
        super().__init__()
        self.url, self.verify, self.trust_env = server.url, server.verify, False
        if password is None:
            self.headers["Authorization"] = f"Bearer {username}"
            return
        token = self.get(f"{self.url}/login/").cookies["csrftoken"]
        form = {"login": username, "password": password, "code": CODE, "csrfmiddlewaretoken": token}
        if (page := self.post(f"{self.url}/login/", form)).url.endswith("/code/"):
            self.post(page.url, form)
        self.headers["X-CSRFToken"] = self.cookies["csrftoken"]

    @property
    def credentials(self):
        if token := self.headers.get("Authorization"):
            return {"Authorization": token}
        return {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}

    def socket(self, path, **options):
        address = f"{self.url.replace('http', 'ws')}/ws/{path}"
        options = {"origin": self.url, "proxy": None} | options
        if address.startswith("wss"):
            options["ssl"] = ssl.create_default_context(cafile=self.verify)
            # This client reads and writes from two threads, and on TLS 1.3 now and then hangs.
            options["ssl"].maximum_version = ssl.TLSVersion.TLSv1_2
        return connect(address, additional_headers=self.credentials, **options)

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
