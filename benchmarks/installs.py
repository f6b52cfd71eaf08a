"""Real installs for the benchmarks to use."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import click

from lusweb.cli.processes import start_django
from tests.browser.server import CAST, Client, Server
from tests.installs.stack import Stack
from tests.media import clip_bytes

clinic_option = click.option(
    "--clinic", is_flag=True, help="On PostgreSQL, Redis and S3, behind the proxy."
)


@contextmanager
def running(clinic=False):
    with tempfile.TemporaryDirectory() as name:
        if clinic:
            with Stack(LUSWEB_LOG_LEVEL="WARNING") as stack:
                stack.start_services().start_lusweb().django(CAST)
                yield stack
            return
        server = Server(Path(name))
        del server.environment["LUSWEB_LEASE_S"]
        try:
            server.start().django(CAST)
            yield server
        finally:
            server.kill()


def join(install):
    """From now on, this process can use that install's tables and code."""
    os.environ.update(install.environment)
    start_django()


def populated(install, clips, content=None):
    """Every clip is a copy of one, by default a small drawn one."""
    exam, physician = (
        Client(install, "nurse-0").send_exam({"R1": content or clip_bytes()}),
        Client(install, "physician-0"),
    )
    found = physician.call("get", f"exams/{exam}/")
    physician.call("post", f"clips/{found['clips'][0]['id']}/answers/", {"grade": 1})
    text = {
        "impression": "Mild congestion.",
        "plan": "Carry on.",
        "revision": found["exam"]["revision"],
    }
    physician.call("post", f"exams/{exam}/sign/", text)
    subprocess.run(
        [sys.executable, "-m", "benchmarks.population", str(clips)],
        env=install.environment,
        check=True,
    )
    install.django(
        "from lusweb.sweeper import CHORES, COUNTING\nfor chore in CHORES | COUNTING: chore()"
    )  # as within the hour
    return install
